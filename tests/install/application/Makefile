CFLAGS = -std=c99 -pedantic-errors -Wall -Werror $(shell pkg-config --cflags gpuemit)
LDFLAGS = -Wl,-rpath,$(shell pkg-config --variable=libdir gpuemit)
LDLIBS = $(shell pkg-config --libs gpuemit)

application: application.c
