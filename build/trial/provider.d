/* Tried with dtrace -h and -G before an interpreter is compiled. */
provider trial {
	probe sub__entry(const char *, int);
};
