AC_PREREQ([2.69])
AC_INIT([lidkit], [0.3.0])

dnl Autoconf tidies up with `rm -f core`, which fails on our folder of that name.
rm() {
  for lk_argument; do
    shift
    test "$lk_argument" = core || set -- "$@" "$lk_argument"
  done
  command rm "$@"
}

AC_CONFIG_SRCDIR([include/lidkit/lidkit.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}"
AC_PROG_CC
AM_PROG_AR
AC_PROG_LN_S
LT_INIT([disable-static dlopen])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl What the library needs.
PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.72])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([UTF8PROC], [libutf8proc])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4])
PKG_CHECK_MODULES([LZMA], [liblzma])
AC_CHECK_LIB([xxhash], [XXH3_64bits_withSeed_dispatch],
  [AC_CHECK_HEADERS([xxh_x86dispatch.h])])
AC_CHECK_LIB([ltdl], [lt_dlopenadvise], [:], [AC_MSG_ERROR([libltdl is missing])])
AC_SEARCH_LIBS([dladdr], [dl])
AC_SEARCH_LIBS([pthread_join], [pthread])

dnl What only some systems have. `make check-plain` tests the ways round all of it.
AC_CHECK_FUNCS([malloc_trim mallopt memrchr sched_getaffinity])
AC_CHECK_DECLS([MADV_HUGEPAGE, O_TMPFILE], [], [], [[
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mman.h>]])
AC_CHECK_MEMBER([struct stat.st_mtimespec],
  [AC_DEFINE([st_mtim], [st_mtimespec], [Where POSIX's name is missing.])], [],
  [[#include <sys/stat.h>]])
AS_CASE([$host_os],
  [darwin*], [ORIGIN=@loader_path AS_NEEDED=-Wl,-dead_strip_dylibs],
  [ORIGIN='$$ORIGIN' AS_NEEDED=-Wl,--as-needed])
AC_SUBST([ORIGIN])
AC_SUBST([AS_NEEDED])

dnl What single plugins need. LK_OPTIONAL(CONDITIONAL, found, what is skipped without it)
skipped=
AC_DEFUN([LK_OPTIONAL], [
  AM_CONDITIONAL([$1], [test "$2" = yes])
  AS_IF([test "$2" != yes], [skipped="$skipped
    $3"])])

AC_CHECK_HEADERS([linear.h liblinear/linear.h], [liblinear=yes; break])
AC_CHECK_LIB([linear], [check_parameter], [:], [liblinear=no])
AC_CHECK_HEADERS([svm.h libsvm/svm.h], [libsvm=yes; break])
AC_CHECK_LIB([svm], [svm_train], [:], [libsvm=no])
AC_CHECK_MEMBERS([struct parameter.regularize_bias], [], [], [[
#ifdef HAVE_LINEAR_H
#include <linear.h>
#else
#include <liblinear/linear.h>
#endif]])
AC_CHECK_HEADER([dnnl.h], [onednn=yes])
AC_CHECK_LIB([dnnl], [dnnl_sgemm], [:], [onednn=no])
AC_CHECK_LIB([gomp], [omp_set_num_threads], [OPENMP_LIBS=-lgomp],
  [AC_CHECK_LIB([omp], [omp_set_num_threads], [OPENMP_LIBS=-lomp], [onednn=no])])
AC_SUBST([OPENMP_LIBS])
PKG_CHECK_MODULES([ICU], [icu-i18n icu-uc], [icu=yes], [icu=no])

LK_OPTIONAL([HAVE_LIBLINEAR], [$liblinear], [logistic and svm need liblinear])
LK_OPTIONAL([HAVE_LIBSVM], [$libsvm], [svm needs libsvm])
LK_OPTIONAL([HAVE_ONEDNN], [$onednn], [bilstm and feedforward need oneDNN])
LK_OPTIONAL([HAVE_ICU], [$icu], [numbers needs ICU])

dnl With Python's headers, `make check` tests the Python package too.
PKG_CHECK_MODULES([PYTHON], [python3 >= 3.10], [python=yes], [python=no])
AM_CONDITIONAL([HAVE_PYTHON], [test "$python" = yes])
AC_PATH_PROGS([PYTEST], [pytest-3 pytest], [pytest])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile lidkit.pc])
AC_OUTPUT

AS_IF([test -n "$skipped"], [AC_MSG_WARN([some plugins will be skipped:$skipped])])
