ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/include $(GLIB_CFLAGS) $(JANSSON_CFLAGS) \
	$(UTF8PROC_CFLAGS) $(XXHASH_CFLAGS) $(ZLIB_CFLAGS) $(ZSTD_CFLAGS) $(LZMA_CFLAGS) $(ICU_CFLAGS)
# The last four let plain floating-point loops become vector code.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wmissing-prototypes $(WERROR) -fvisibility=hidden \
	-ffp-contract=fast -fno-math-errno -fno-trapping-math -fopenmp-simd

pkgconfig_DATA = lidkit.pc

# The library finds this folder beside itself, so an installed tree can be moved.
plugindir = $(libdir)/lidkit-1
# Every link is a plugin's, unless its rule says otherwise.
AM_LDFLAGS = -module -avoid-version -shared $(AS_NEEDED)
PLUGIN_LIBS = liblidkit.la $(GLIB_LIBS) -lm

# Prints the lines of a file as a string of C.
AS_C_STRING = sed 's/["\\]/\\&/g; s/.*/"&\\n"/'

plugin_LTLIBRARIES =
noinst_LTLIBRARIES =
dist_plugin_DATA =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
TESTS =
EXTRA_DIST = LICENSE NEWS.md README.md quickstart examples
CLEANFILES =

include include/include.am
include core/core.am
include lib/lib.am
include cli/cli.am
include plugins/common/common.am
include plugins/preprocessors/preprocessors.am
include plugins/featurizers/featurizers.am
include plugins/classifiers/classifiers.am
include plugins/classifiers/fasttext/fasttext.am
include plugins/combiners/combiners.am
include plugins/evaluators/evaluators.am
include plugins/python/python.am
include models/models.am
include python/python.am
include doc/doc.am
include tests/tests.am
include tests/packages/packages.am
include tests/platforms/platforms.am
include tests/transformer/transformer.am
include tests/bench/bench.am

# Gives the build tree the installed layout, so that ./lidkit runs from it.
all-local: liblidkit.la $(bridge_built)
	@$(MKDIR_P) plugins/.libs
	@ln -sfn ../plugins/.libs .libs/lidkit-1
	@for file in $(dist_plugin_DATA); do ln -sf "$(abs_srcdir)/$$file" plugins/.libs/; done

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
