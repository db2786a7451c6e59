//! Enums whose variants are spelled by one keyword in IR text.

/// Declares an enum with `name`, `from_name` and `ALL`. Where bitcode numbers the variants, they are listed in that
/// order or given their numbers.
macro_rules! keyword_enum {
    ($(#[$meta:meta])* $enum:ident { $($(#[$variant_meta:meta])* $variant:ident $name:literal $(= $number:literal)?,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[repr(u8)]
        pub enum $enum {
            $(#[doc = concat!("Spelled \"", $name, "\".")] $(#[$variant_meta])* $variant $(= $number)?,)*
        }

        impl $enum {
            /// Every variant, in order.
            pub const ALL: &[$enum] = &[$($enum::$variant),*];

            /// The keyword in IR text.
            pub fn name(self) -> &'static str {
                match self { $($enum::$variant => $name,)* }
            }

            /// The first variant with this keyword.
            #[allow(unreachable_patterns, non_upper_case_globals)]
            pub fn from_name(name: &[u8]) -> Option<$enum> {
                $(const $variant: &[u8] = $name.as_bytes();)*
                match name { $($variant => Some($enum::$variant),)* _ => Option::None }
            }
        }
    };
}

pub(crate) use keyword_enum;
