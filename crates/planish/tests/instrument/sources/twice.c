// As a shared library, this defines a variable that early.cpp defines too.
int defined_twice[4];
