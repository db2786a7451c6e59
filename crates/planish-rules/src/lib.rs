//! The rewrite-rule language of planish.
