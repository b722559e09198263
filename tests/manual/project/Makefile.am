lib_LTLIBRARIES = libcodec.la
libcodec_la_SOURCES = codec.c
bin_PROGRAMS = app
app_LDADD = libcodec.la
