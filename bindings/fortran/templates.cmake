# Fortran has no generics, so the build writes a procedure for each type and rank from a template.
include(CheckSourceCompiles)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(ranks 1 2 3 4 5 6 7)

# A type is its name and its kind, which gfortran and flang number alike.
set(types integer4 integer8 integer1 integer2 logical4 logical1 logical2 logical8
  real4 real8 complex4 complex8 character1)
foreach(type integer16 logical16 real2 real3 real10 real16 complex10 complex16 character4)
  string(REGEX REPLACE "([0-9]+)" "(kind=\\1)" item ${type})
  set(program "${item} :: x\nread *, x\n")
  if(type MATCHES ^real)
    # flang has kinds whose arithmetic an older run-time library lacks.
    string(APPEND program "print *, x * x\n")
  endif()
  check_source_compiles(Fortran "${program}end" GPUEMIT_FORTRAN_HAS_${type} SRC_EXT f90)
  if(GPUEMIT_FORTRAN_HAS_${type})
    list(APPEND types ${type})
  endif()
endforeach()
set(integers ${types})
list(FILTER integers INCLUDE REGEX ^integer)
set(logicals ${types})
list(FILTER logicals INCLUDE REGEX ^logical)

# Sets `item` for a dummy argument of the type, and `like_X` for a variable like the argument X.
macro(describe_type)
  string(REGEX REPLACE "([0-9]+)" "(kind=\\1)" declared ${type})
  string(REPLACE "character(" "character(*, " item ${declared})
  foreach(name array vector tsource)
    string(REPLACE "*" "len(${name})" like_${name} ${item})
  endforeach()
endmacro()

# Sets `colons`, and for an argument X `shape_of_X`. `made_as_mask` and `allocate_as_mask` declare and
# make a result of the mask's shape. `lines_colons` and `lines_extents` are for one rank less.
macro(describe_rank)
  list(SUBLIST ranks 0 ${rank} axes)
  string(REPLACE ";" ", &\n        " listed "${axes}")
  string(REPLACE ";" ", " short "${axes}")
  string(REGEX REPLACE "[1-7]" ":" colons ${short})
  foreach(name array field mask tsource fsource)
    string(REGEX REPLACE "([1-7])" "size(${name}, \\1, int64)" shape_of_${name} "${listed}")
  endforeach()
  # With an explicit shape, `b = f(a)` writes straight into b.
  set(made_as_mask " :: made(${shape_of_mask})")
  set(allocate_as_mask "")
  if(allocatable)
    set(made_as_mask ", allocatable :: made(${colons})")
    set(allocate_as_mask "allocate (made(${shape_of_mask}))\n    call prefer_huge_pages(made)")
  endif()
  string(REGEX REPLACE "(, )?${rank}" "" lines "(${short})")
  string(REPLACE "()" "" lines ${lines})
  string(REGEX REPLACE "[1-7]" ":" lines_colons "${lines}")
  string(REGEX REPLACE "([1-7])" "extents(\\1)" lines_extents "${lines}")
endmacro()

# expand(VARIABLE TEMPLATE TYPES RANKS)
# Appends a copy of the template for each type and rank to the variable.
function(expand variable path each_type each_rank)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} template)
  foreach(type ${each_type})
    describe_type()
    foreach(rank ${each_rank})
      describe_rank()
      string(CONFIGURE "${template}" text @ONLY)
      string(APPEND ${variable} "${text}")
    endforeach()
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

# As expand(), for an array of any type at each rank from `lowest`. gfortran describes an assumed-size
# array just as it does an empty section, and only an argument of one rank makes it refuse the first.
function(expand_any_type variable path lowest)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} template)
  foreach(rank RANGE ${lowest} 15)
    if(rank EQUAL 0)
      # A type(*) scalar would come with no size.
      set(any_type "class(*)")
      set(info_of info_of_scalar)
    else()
      set(any_type "type(*), contiguous")
      set(info_of info_of)
    endif()
    string(REPEAT ", :" ${rank} any_shape)
    string(REGEX REPLACE "^, (.*)" "(\\1)" any_shape "${any_shape}")
    string(CONFIGURE "${template}" text @ONLY)
    string(APPEND ${variable} "${text}")
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

function(write_generated name text)
  file(CONFIGURE OUTPUT ${generated}/${name} CONTENT "${text}" @ONLY)
endfunction()

# Writes FOLDER/NAME.in, for each type, as NAME.
function(generate_for_types path each_type)
  set(copies "")
  expand(copies ${path} "${each_type}" 1)
  cmake_path(GET path STEM LAST_ONLY name)
  write_generated(${name} "${copies}")
endfunction()

# Writes NAME.inc, and NAME_generics.inc, which puts each procedure X_... or X_into_... in the
# generic gpuemit_X or gpuemit_X_into.
function(write_procedures name text)
  write_generated(${name}.inc "${text}")
  string(REGEX MATCHALL "end (function|subroutine) [a-z0-9_]+" ends "${text}")
  list(TRANSFORM ends REPLACE "end [a-z]+ (([a-z]+(_into)?)_.*)"
    "  interface gpuemit_\\2\n    module procedure \\1\n  end interface\n")
  list(JOIN ends "" generics)
  write_generated(${name}_generics.inc "${generics}")
endfunction()
