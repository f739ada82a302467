/*
 * Lists the cell of each particle that the hot cells of a grid give off, across MPI ranks:
 *
 *   mpiexec -n RANKS mpi_particles CELLS FILE
 *
 * Each rank compacts and emits for its own cells. FILE gets 64-bit cell numbers in order, and is
 * the same for any number of ranks.
 */
#include <inttypes.h>
#include <limits.h>
#include <mpi.h>

#include "buffers.h"
#include "check.h"
#include "gpuemit.h"

enum { kHot = 60, kMostParticles = 3 };

/* Gives a host array of the owners of the particles of `cells` cells from `first`. */
static int64_t* list_particles(int64_t first, int64_t cells, int64_t* particles) {
  uint8_t* heats = allocate(cells + 1);
  uint8_t* yields = allocate(cells + 1);
  for (int64_t i = 0; i < cells; ++i) {
    heats[i] = (uint8_t)((first + i) * 37 % 101);
    yields[i] = (uint8_t)((first + i) % (kMostParticles + 1));
  }

  gpuemit_context context;
  gpuemit_condition is_hot;
  check(gpuemit_context_create("auto", &context));
  gpuemit_buffer heat = buffer_of(context, GPUEMIT_UINT8, cells, heats);
  gpuemit_buffer yield = buffer_of(context, GPUEMIT_UINT8, cells, yields);
  gpuemit_buffer hot_cells = empty_buffer(context, GPUEMIT_INT64, cells);
  gpuemit_buffer owners = empty_buffer(context, GPUEMIT_INT64, cells * kMostParticles);
  free(yields);
  free(heats);

  /* With the rank's first cell as the base, indices are global. */
  check(gpuemit_condition_compare_int(heat, GPUEMIT_GT, kHot, &is_hot));
  check(gpuemit_indices(is_hot, first, hot_cells, 0, NULL));
  check(gpuemit_compact(yield, is_hot, yield, 0, NULL));
  check(gpuemit_repeat(hot_cells, yield, owners, 0, particles));

  int64_t* list = allocate((*particles + 1) * sizeof *list);
  check(gpuemit_buffer_read(owners, 0, *particles, list));
  check(gpuemit_context_destroy(context));
  return list;
}

static void write_in_rank_order(const char* path, const int64_t* items, int64_t count, int rank) {
  int64_t before = 0;
  int64_t total = 0;
  MPI_Exscan(&count, &before, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) before = 0; /* MPI_Exscan leaves the first rank's result undefined. */
  MPI_Allreduce(&count, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);

  const MPI_Offset item_bytes = sizeof *items;
  MPI_File file;
  if (MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                    &file) != MPI_SUCCESS) {
    fail(path, "cannot be opened for writing");
  }
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  MPI_File_set_size(file, total * item_bytes);
  MPI_File_write_at_all(file, before * item_bytes, items, (int)count, MPI_INT64_T,
                        MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  if (rank == 0) printf("%" PRId64 " particles\n", total);
}

int main(int argc, char** argv) {
  int rank;
  int ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc != 3) fail("usage", "mpi_particles CELLS FILE");
  char* end;
  const int64_t cells = strtoll(argv[1], &end, 10);
  if (end == argv[1] || *end != '\0' || cells < 0 || cells / ranks >= INT_MAX / kMostParticles) {
    fail(argv[1], "is not a number of cells that these ranks can write in one call each");
  }

  const int64_t first = cells * rank / ranks;
  int64_t particles;
  int64_t* owners = list_particles(first, cells * (rank + 1) / ranks - first, &particles);
  write_in_rank_order(argv[2], owners, particles, rank);
  free(owners);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
