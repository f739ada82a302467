/**
 * @file
 * All of gpuemit for CUDA C++17 and later: expansion, ordered emit, block emitters, appenders and
 * tiles.
 */
#pragma once

#include "gpuemit.h"
#include "gpuemit/append.cuh"
#include "gpuemit/block_emitter.cuh"
#include "gpuemit/emit.cuh"
#include "gpuemit/expand.cuh"
#include "gpuemit/tile.cuh"
