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

  /* The inline caches of every constant of this name are being dropped. */
  probe constant__cache__clear(const char *name, const char *filename, int lineno);

  /* YJIT has thrown away so many blocks of compiled code.  subject is a name, or empty. */
  probe jit__invalidate(const char *reason, const char *subject, const char *filename, int lineno, long blocks);

  /* A regular expression, or a string for eval, has been compiled while the program runs. */
  probe regex__compile(const char *source, const char *filename, int lineno, long nanoseconds);
  probe eval__string(const char *source, const char *filename, int lineno, long nanoseconds);

  /*
   * An object that stands for weight others was made at this place (event 0), has outlived two
   * collections (1), or has died, before that (2) or after (3).  bytes is what it then owns.
   */
  probe object__sample(const char *classname, const char *filename, int lineno, int event, long weight, long bytes);

  /*
   * A thread starts to wait for the global VM lock, has it, and gives it up.  gvl__wait can fire
   * on the thread that wakes it.  The place is where the waiting thread stands.
   */
  probe gvl__wait(unsigned long thread);
  probe gvl__acquire(unsigned long thread, long waited_nanoseconds, const char *filename, int lineno);
  probe gvl__release(unsigned long thread);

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
