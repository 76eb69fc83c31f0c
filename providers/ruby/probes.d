/* -*- c -*- */
/* SPDX-License-Identifier: BSD-2-Clause OR Ruby */
/*
 * Ruby's static probes.  A tracer writes each "__" in a name as "-".
 * Unless a comment says otherwise, filename and lineno are the place in the
 * Ruby program that is running.
 */
#include "vm_opts.h"

provider ruby {
  /*
   * A method written in Ruby starts and ends.  lineno is the line of the
   * definition on entry, and the last line that ran on return.  fiber tells
   * the live fibers apart.  frame is the depth of the method's frame shifted
   * left by 8, plus 1 if it is being unwound, plus 2 for a singleton method.
   */
  probe method__entry(const char *classname, const char *methodname, const char *filename, int lineno, unsigned long fiber, unsigned long frame);
  probe method__return(const char *classname, const char *methodname, const char *filename, int lineno, unsigned long fiber, unsigned long frame);

  /* The same for a method written in C, at the place of its caller. */
  probe cmethod__entry(const char *classname, const char *methodname, const char *filename, int lineno, unsigned long fiber, unsigned long frame);
  probe cmethod__return(const char *classname, const char *methodname, const char *filename, int lineno, unsigned long fiber, unsigned long frame);

  /*
   * A call site has consulted its inline method cache for a receiver of the
   * given class.  site and reason are TracePoint's callcache_id and
   * cache_reason.
   */
  probe inline__cache__hit(const char *classname, const char *methodname, const char *filename, int lineno, unsigned long site, const char *reason);
  probe inline__cache__miss(const char *classname, const char *methodname, const char *filename, int lineno, unsigned long site, const char *reason);

  /*
   * What was cached about a method is being dropped.  The class is "global"
   * if all classes are affected, and the method is empty if all methods are.
   */
  probe method__cache__clear(const char *classname, const char *filename, int lineno, const char *methodname);

  /* Around require, its search of the load path, and load. */
  probe require__entry(const char *requiredfile, const char *filename, int lineno);
  probe require__return(const char *requiredfile, const char *filename, int lineno);
  probe find__require__entry(const char *requiredfile, const char *filename, int lineno);
  probe find__require__return(const char *requiredfile, const char *filename, int lineno);
  probe load__entry(const char *loadedfile, const char *filename, int lineno);
  probe load__return(const char *loadedfile, const char *filename, int lineno);

  /* An exception of the given class is raised. */
  probe raise(const char *classname, const char *filename, int lineno);

  /* Allocations. */
  probe object__create(const char *classname, const char *filename, int lineno);
  probe array__create(long length, const char *filename, int lineno);
  probe hash__create(long length, const char *filename, int lineno);
  probe string__create(long length, const char *filename, int lineno);
  probe symbol__create(const char *str, const char *filename, int lineno);

  /* Around the parsing of a source file or string. */
  probe parse__begin(const char *sourcefile, int lineno);
  probe parse__end(const char *sourcefile, int lineno);

#if VM_COLLECT_USAGE_DETAILS
  probe insn(const char *insns_name);
  probe insn__operand(const char *val, const char *insns_name);
#endif

  /* Around the phases of the garbage collector. */
  probe gc__mark__begin();
  probe gc__mark__end();
  probe gc__sweep__begin();
  probe gc__sweep__end();
};

#pragma D attributes Stable/Evolving/Common provider ruby provider
#pragma D attributes Stable/Evolving/Common provider ruby module
#pragma D attributes Stable/Evolving/Common provider ruby function
#pragma D attributes Evolving/Evolving/Common provider ruby name
#pragma D attributes Evolving/Evolving/Common provider ruby args
