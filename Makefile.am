ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(GLIB_CFLAGS) $(JANSSON_CFLAGS) \
	$(UTF8PROC_CFLAGS) $(XXHASH_CFLAGS) $(ZLIB_CFLAGS) $(ICU_CFLAGS)
# The last four let plain floating-point loops become vector code.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wmissing-prototypes $(WERROR) -fvisibility=hidden \
	-ffp-contract=fast -fno-math-errno -fno-trapping-math -fopenmp-simd

pkginclude_HEADERS = include/lidkit/lidkit.h include/lidkit/data.h include/lidkit/types.h \
	include/lidkit/plugin.h include/lidkit/fit.h include/lidkit/flow.h include/lidkit/options.h \
	include/lidkit/report.h include/lidkit/vector.h
pkgconfig_DATA = lidkit.pc

# The library finds this folder beside itself, so an installed tree can be moved.
plugindir = $(libdir)/lidkit-1
# Every link is a plugin's, unless its rule says otherwise.
AM_LDFLAGS = -module -avoid-version -shared -Wl,-z,now -Wl,--as-needed
PLUGIN_LIBS = liblidkit.la $(GLIB_LIBS) -lm

plugin_LTLIBRARIES =
noinst_LTLIBRARIES =
dist_plugin_DATA =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
TESTS =
EXTRA_DIST = LICENSE NEWS.md README.md quickstart doc examples tests/command
CLEANFILES =

include core/core.am
include core/data/readers.am
include core/plugin/conformance.am
include core/cli/cli.am
include plugins/ngrams.am
include plugins/solvers.am
include plugins/neural.am
include plugins/lexical.am
include plugins/tagging.am
include plugins/evaluators.am
include models/models.am
include python/python.am
include tests/tests.am
include tests/packages/packages.am
include tests/bench/bench.am

# Gives the build tree the installed layout, so that ./lidkit runs from it.
all-local: liblidkit.la
	@$(MKDIR_P) plugins/.libs
	@ln -sfn ../plugins/.libs .libs/lidkit-1
	@for file in $(dist_plugin_DATA); do ln -sf "$(abs_srcdir)/$$file" plugins/.libs/; done

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
