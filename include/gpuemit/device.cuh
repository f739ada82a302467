/**
 * @file
 * All of gpuemit for CUDA C++17 and later: ordered emit, appenders and tiles.
 */
#pragma once

#include "gpuemit.h"
#include "gpuemit/append.cuh"
#include "gpuemit/emit.cuh"
#include "gpuemit/tile.cuh"
