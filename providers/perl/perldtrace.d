/*
 * Perl's probes, described in pod/perldtrace.pod.  They descend from the work
 * of Alan Burlison and Richard Dawe.
 *
 * You may distribute under the terms of either the GNU General Public
 * License or the Artistic License, as specified in the README file.
 */

provider perl {
    /* name, file, line, package, depth, flags */
    probe sub__entry(const char *, const char *, int, const char *, int, int);
    probe sub__return(const char *, const char *, int, const char *, int, int);
    probe xs__entry(const char *, const char *, int, const char *, int, int);
    probe xs__return(const char *, const char *, int, const char *, int, int);

    /* message, file, line */
    probe die(const char *, const char *, int);

    /* summary, file, line */
    probe exception(const char *, const char *, int);

    /* package, reason, file, line */
    probe method__cache__clear(const char *, const char *, const char *, int);

    /* source, file, line, nanoseconds */
    probe regex__compile(const char *, const char *, int, long);
    probe eval__string(const char *, const char *, int, long);

    /* class, file, line, address */
    probe bless(const char *, const char *, int, unsigned long);

    /* class, address */
    probe object__free(const char *, unsigned long);

    /* file */
    probe loading__file(const char *);
    probe loaded__file(const char *);

    /* file, status */
    probe load__done(const char *, int);

    /* new phase, old phase */
    probe phase__change(const char *, const char *);

    /* op name */
    probe op__entry(const char *);
};
