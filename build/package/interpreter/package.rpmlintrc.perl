# Some extensions call only the interpreter, which is loaded already.
addFilter(r" shared-library-without-dependency-information .*/auto/")
