"""Writes the ISO_C_BINDING module for gpuemit.h to standard output, from SWIG's parse tree.

SWIG has no Fortran target. Usage: generate.py SWIG
"""

import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from xml.etree import ElementTree

BINDINGS = Path(__file__).resolve().parents[1]
WIDTH = 100
POINTER = "type(c_ptr)"
SCALARS = {
    "int32_t": "integer(c_int32_t)",
    "int64_t": "integer(c_int64_t)",
    "uint64_t": "integer(c_int64_t)",
    "double": "real(c_double)",
    "p.void": POINTER,
    "p.q(const).void": POINTER,
    "p.q(const).char": POINTER,
    "p.q(const).int64_t": POINTER,
}
OPENING = """\
! Generated from gpuemit.h by generate.py. To renew it, build the target gpuemit_fortran_raw.

!> The C calls as they are, each with `c_` before its name. Text must end in a null character.
module gpuemit_c
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int32_t, c_int64_t, c_ptr
  implicit none (type, external)
  public
  private :: c_char, c_double, c_int, c_int32_t, c_int64_t, c_ptr
"""


def parse_tree(swig: str) -> ElementTree.Element:
    with tempfile.TemporaryDirectory() as folder:
        # Only a language module keeps the comments.
        options = ["-java", "-doxygen", "-DPARSE_TREE", "-xmlout", "tree.xml"]
        paths = [f"-I{BINDINGS.parent / 'include'}", "-outdir", ".", "-o", "unused.c"]
        command = [swig, *options, *paths, str(BINDINGS / "gpuemit.i")]
        subprocess.run(command, cwd=folder, check=True)
        return ElementTree.parse(Path(folder, "tree.xml")).getroot()


def attributes(node: ElementTree.Element) -> dict[str, str]:
    found = node.findall("attributelist/attribute")
    return {each.attrib["name"]: each.attrib["value"] for each in found}


def comment(doxygen: str) -> list[str]:
    summary = re.split(r"@|\n \*\n", doxygen)[0]
    prose = re.sub(r"(^|\n) *\*", " ", summary).replace("#GPUEMIT", "GPUEMIT")
    words = " ".join(prose.split())
    return textwrap.wrap(
        words, WIDTH, initial_indent="    !> ", subsequent_indent="    !! "
    )


def statement(text: str) -> list[str]:
    lines = textwrap.wrap(
        text, WIDTH - 2, initial_indent=" " * 4, subsequent_indent=" " * 8
    )
    return [line + " &" for line in lines[:-1]] + lines[-1:]


def enumeration(node: ElementTree.Element) -> list[str]:
    lines = ["  enum, bind(c)"]
    for item in map(attributes, node.findall("enumitem")):
        lines += comment(item["doxygen"])
        lines.append(f"    enumerator :: {item['name']} = {item['enumvalue']}")
    return [*lines, "  end enum", ""]


def argument(name: str, c_type: str, doxygen: str, types: dict[str, str]) -> str:
    nullable = re.search(
        rf"(Each result|@param\S* {name} [^@]*) (may be|\(also) null", doxygen
    )
    optional = ", optional" if nullable else ""
    if c_type == "p.q(const).char":
        return f"character(kind=c_char), intent(in){optional} :: {name}(*)"
    if c_type in types:
        return f"{types[c_type]}, value :: {name}"
    pointee = c_type.removeprefix("p.")
    if pointee in types:
        return f"{types[pointee]}, intent(out){optional} :: {name}"
    return f"{types[pointee.removeprefix('q(const).')]}, intent(in) :: {name}(*)"


def function(node: ElementTree.Element, types: dict[str, str]) -> list[str]:
    about = attributes(node)
    name, doxygen = about["name"], about["doxygen"]
    listed = map(attributes, node.findall("attributelist/parmlist/parm"))
    parameters = {each["name"]: each["type"] for each in listed if "name" in each}
    result = about["decl"].rpartition(").")[2] + about["type"]
    body = [
        "import",
        *(argument(*each, doxygen, types) for each in parameters.items()),
        f"{types[result]} :: c_{name}",
    ]
    heading = f'function c_{name}({", ".join(parameters)}) bind(c, name="{name}")'
    return [
        *comment(doxygen),
        *statement(heading),
        *(f"      {line}" for line in body),
        f"    end function c_{name}",
        "",
    ]


def module(tree: ElementTree.Element) -> str:
    types = dict(SCALARS)
    lines = [OPENING]
    for node in tree.iter("enum"):
        lines += enumeration(node)
        types[attributes(node).get("tdname", "")] = "integer(c_int)"
    lines.append("  interface")
    for node in tree.iter("cdecl"):
        about = attributes(node)
        if about["kind"] == "function":
            lines += function(node, types)
        elif about["decl"] == "p.":
            types[about["name"]] = POINTER
    return "\n".join([*lines[:-1], "  end interface", "end module gpuemit_c"])


if __name__ == "__main__":
    print(module(parse_tree(sys.argv[1])))
