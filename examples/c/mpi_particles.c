/*
 * Follows the particles that the hot cells of a grid give off, across MPI ranks:
 *
 *   mpiexec -n RANKS mpi_particles CELLS FILE
 *
 * Each rank emits for its own cells. The particles fly to other cells, and migrate to the ranks
 * that have those. FILE gets two 64-bit numbers for each particle: the cell where it lands, and the
 * one that it came from. They are in that order, for any number of ranks.
 */
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>

#include "buffers.h"
#include "check.h"
#include "gpuemit_mpi.h"
#include "output.h"

enum { kHot = 60, kMostParticles = 3, kFlight = 7919 };

typedef struct {
  int64_t target;
  int64_t source;
} Particle;

/* A buffer of particles, which holds `length` of them from `items`. */
static gpuemit_buffer particle_buffer(gpuemit_context context, int64_t length,
                                      const Particle* items) {
  gpuemit_buffer buffer;
  check(gpuemit_buffer_create(context, GPUEMIT_INT64, 2, length, &buffer));
  check(gpuemit_buffer_write(buffer, 0, length, items));
  return buffer;
}

/* Sorts particles by one of their cells, and keeps the order of those with the same one. */
static gpuemit_buffer sorted(gpuemit_context context, gpuemit_buffer from, int64_t byte_offset,
                             int64_t cells) {
  gpuemit_buffer keys;
  gpuemit_buffer to = particle_buffer(context, 0, NULL);
  check(gpuemit_buffer_field(from, byte_offset, GPUEMIT_INT64, &keys));
  check(gpuemit_split(1, &from, keys, 0, cells + 1, &to, NULL, NULL, GPUEMIT_GROW, NULL));
  return to;
}

/* Gives a host array of the sources of the particles of `cells` cells from `first`. */
static int64_t* list_particles(gpuemit_context context, int64_t first, int64_t cells,
                               int64_t* particles) {
  uint8_t* heats = allocate(cells + 1);
  uint8_t* yields = allocate(cells + 1);
  for (int64_t i = 0; i < cells; ++i) {
    heats[i] = (uint8_t)((first + i) * 37 % 101);
    yields[i] = (uint8_t)((first + i) % (kMostParticles + 1));
  }

  gpuemit_condition is_hot;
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
  return list;
}

static void check_all(gpuemit_status status) {
  if (status != GPUEMIT_OK) fail(gpuemit_status_name(status), gpuemit_exchange_last_error());
}

/* Moves each particle to its owner, and gives how many this rank then has. */
static int64_t migrate(gpuemit_context context, gpuemit_buffer particles, gpuemit_buffer owners) {
  gpuemit_exchange exchange;
  int64_t count;
  check_all(gpuemit_exchange_create(context, MPI_COMM_WORLD, &exchange));
  check_all(gpuemit_exchange_migrate(exchange, 1, &particles, owners, GPUEMIT_GROW, &count));
  check_all(gpuemit_exchange_destroy(exchange));
  return count;
}

static void write_in_rank_order(const char* path, const Particle* items, int64_t count, int rank) {
  int64_t before = 0;
  int64_t total = 0;
  MPI_Exscan(&count, &before, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) before = 0; /* MPI_Exscan leaves the first rank's result undefined. */
  MPI_Allreduce(&count, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);

  /* The first rank makes a temporary file, all of them fill it, and the first renames it. */
  FILE* output = rank == 0 ? create_output(path, NULL) : NULL;
  MPI_Bcast(temporary_name, sizeof temporary_name, MPI_CHAR, 0, MPI_COMM_WORLD);
  const char* name = *temporary_name ? temporary_name : path;
  const MPI_Offset item_bytes = sizeof *items;
  MPI_File file;
  if (MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_WRONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS) {
    fail(path, "cannot be opened for writing");
  }
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  MPI_File_write_at_all(file, before * item_bytes, items, (int)(2 * count), MPI_INT64_T,
                        MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank != 0) return;
  finish_output(output, path);
  printf("%" PRId64 " particles\n", total);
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
  if (end == argv[1] || *end != '\0' || cells < 0 || cells >= INT_MAX / (2 * kMostParticles)) {
    fail(argv[1], "is not a number of cells whose particles MPI can count");
  }

  const int64_t first = cells * rank / ranks;
  const int64_t own_cells = cells * (rank + 1) / ranks - first;
  gpuemit_context context;
  check(gpuemit_context_create("auto", &context));
  int64_t count;
  int64_t* sources = list_particles(context, first, own_cells, &count);
  Particle* leaving = allocate(count * sizeof *leaving);
  int32_t* owners = allocate(count * sizeof *owners);
  for (int64_t i = 0; i < count; ++i) {
    leaving[i] = (Particle){sources[i] / 2 * kFlight % cells, sources[i]};
    owners[i] = (int32_t)(((leaving[i].target + 1) * ranks - 1) / cells);
  }
  gpuemit_buffer particles = particle_buffer(context, count, leaving);
  count = migrate(context, particles, buffer_of(context, GPUEMIT_INT32, count, owners));

  particles = sorted(context, particles, offsetof(Particle, source), cells);
  particles = sorted(context, particles, offsetof(Particle, target), cells);
  Particle* arrived = allocate(count * sizeof *arrived);
  check(gpuemit_buffer_read(particles, 0, count, arrived));
  write_in_rank_order(argv[2], arrived, count, rank);
  free(arrived);
  free(owners);
  free(leaving);
  free(sources);
  check(gpuemit_context_destroy(context));
  MPI_Finalize();
  return EXIT_SUCCESS;
}
