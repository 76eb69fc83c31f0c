dnl The libraries and tools that src/ needs.
AC_DEFUN([PS_COMMAND_DEPENDENCIES], [])
