/** Compaction and emission at memory speed, on CUDA and the CPU. */
module gpuemit {
  exports gpuemit;
}
