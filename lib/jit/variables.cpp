#include "jit/variables.hpp"

#include <cxxabi.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/error.hpp"

namespace gpuemit::jit {
namespace {

using std::string_view;

bool is_users(string_view symbol) {
  return symbol.starts_with("_Z") && symbol.find("16gpuemit_language4user") != string_view::npos;
}

[[noreturn]] void refuse_variable(string_view symbol) {
  const std::string mangled(symbol.substr(0, symbol.find_first_of(".$")));
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  const string_view name = plain != nullptr ? plain.get() : mangled.c_str();
  throw core::Error(
      GPUEMIT_COMPILE_ERROR,
      core::text("kernel: ", name.substr(name.rfind(':') + 1),
                 " is a static or global variable that may change, and all items would share it. "
                 "Declare it constexpr, or keep it in a bound array"));
}

template <class T>
T read(string_view file, size_t offset) {
  T value{};
  file.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

// An opcode and its operands, with any predicate left out.
std::vector<string_view> words_of(string_view line) {
  constexpr string_view kGaps = " \t,;[]{}+";
  std::vector<string_view> words;
  for (size_t at = 0; (at = line.find_first_not_of(kGaps, at)) != string_view::npos;) {
    const string_view word = line.substr(at, line.find_first_of(kGaps, at) - at);
    if (!word.starts_with('@')) words.push_back(word);
    at += word.size();
  }
  return words;
}

// Follows the addresses of the user's variables through one function's registers.
class AddressFlow {
 public:
  explicit AddressFlow(const std::unordered_set<string_view>& variables) : variables_(variables) {}

  void add(const std::vector<string_view>& words) {
    const string_view operation = words[0].substr(0, words[0].find('.'));
    if (operation == "st" || operation == "red") {
      written_.push_back(words[1]);
    } else if (operation == "atom") {
      written_.push_back(words[2]);
    } else if (operation == "mov" || operation == "add" || operation == "mad" ||
               operation == "cvta" || operation == "selp" || operation == "or") {
      for (size_t k = 2; k < words.size(); ++k) sources_.emplace(words[1], words[k]);
    }
  }

  void refuse_writes() {
    std::unordered_set<string_view> seen;
    while (!written_.empty()) {
      const string_view address = written_.back();
      written_.pop_back();
      if (variables_.contains(address)) refuse_variable(address);
      if (!seen.insert(address).second) continue;
      for (auto [at, end] = sources_.equal_range(address); at != end; ++at) {
        written_.push_back(at->second);
      }
    }
    sources_.clear();
  }

 private:
  const std::unordered_set<string_view>& variables_;
  std::unordered_multimap<string_view, string_view> sources_;
  std::vector<string_view> written_;
};

}  // namespace

// The compiler has moved what is never written to sections that cannot be.
void refuse_variables_in_elf(string_view shared_object) {
  const auto header = read<ElfW(Ehdr)>(shared_object, 0);
  const auto section = [&](size_t index) {
    return read<ElfW(Shdr)>(shared_object, header.e_shoff + index * header.e_shentsize);
  };
  const auto name_at = [&](size_t table, size_t offset) {
    const string_view rest = shared_object.substr(section(table).sh_offset + offset);
    return rest.substr(0, rest.find('\0'));
  };
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const auto table = section(index);
    for (size_t at = 0; table.sh_type == SHT_SYMTAB && at < table.sh_size; at += table.sh_entsize) {
      const auto symbol = read<ElfW(Sym)>(shared_object, table.sh_offset + at);
      const string_view name = name_at(table.sh_link, symbol.st_name);
      if (!is_users(name) || symbol.st_shndx >= header.e_shnum) continue;
      const auto home = section(symbol.st_shndx);
      if ((home.sh_flags & SHF_WRITE) != 0 &&
          name_at(header.e_shstrndx, home.sh_name) != ".data.rel.ro") {
        refuse_variable(name);
      }
    }
  }
}

// PTX keeps constant tables in global memory too, so it takes a store to tell.
void refuse_variables_in_ptx(string_view ptx) {
  std::unordered_set<string_view> variables;
  AddressFlow flow(variables);
  while (!ptx.empty()) {
    const string_view line = ptx.substr(0, ptx.find('\n'));
    ptx.remove_prefix(std::min(line.size() + 1, ptx.size()));
    if (line == "}") flow.refuse_writes();
    const bool declares = line.starts_with(".global ");
    if (!declares && variables.empty()) continue;
    const std::vector<string_view> words = words_of(line.substr(0, line.find('=')));
    if (declares) {
      for (const string_view word : words) {
        if (is_users(word)) variables.insert(word);
      }
    } else if (words.size() >= 3) {
      flow.add(words);
    }
  }
}

}  // namespace gpuemit::jit
