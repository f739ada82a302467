#include "jit/cache.hpp"

#include <algorithm>
#include <list>

#include "core/error.hpp"
#include "core/fork_safe_lock.hpp"
#include "jit/disk_cache.hpp"

namespace gpuemit::jit {
namespace {

class MemoryCache {
 public:
  std::optional<std::string> find(const std::string& key) {
    const core::ForkSafeLock<MemoryCache> lock;
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, found);
    return found->binary;
  }

  void store(const std::string& key, const std::string& binary) {
    const core::ForkSafeLock<MemoryCache> lock;
    entries_.remove_if([&](const Entry& entry) { return entry.key == key; });
    entries_.push_front({key, binary});
    size_t bytes = 0;
    entries_.remove_if([&](const Entry& entry) {
      bytes += entry.key.size() + entry.binary.size();
      return bytes > kMaxBytes;
    });
  }

 private:
  static constexpr size_t kMaxBytes = size_t{32} << 20;

  struct Entry {
    std::string key;
    std::string binary;
  };

  std::list<Entry> entries_;  // The latest used is first.
};

// Never destroyed: exit handlers may still be compiling.
MemoryCache& memory_cache() {
  static auto* const instance = new MemoryCache;
  return *instance;
}

// None of the parts holds a zero byte.
std::string key_of(const Compiler& compiler, const Source& source) {
  const std::string gap(1, '\0');
  return core::text(compiler.identity, gap, kEmbeddedDigest, gap, source.main, gap,
                    source.definitions, gap, source.count, gap, source.body);
}

}  // namespace

void load_binary(const Compiler& compiler, const Source& source,
                 const std::function<void(const std::string&)>& load) {
  const auto loads = [&](const std::optional<std::string>& binary) {
    try {
      if (binary) load(*binary);
      return binary.has_value();
    } catch (const core::Error&) {
      return false;
    }
  };
  const std::string key = key_of(compiler, source);
  if (loads(memory_cache().find(key))) return;

  const DiskCache disk;
  std::optional<std::string> binary = disk.find(key);
  if (!loads(binary)) {
    binary = compiler.compile(source);
    load(*binary);
    disk.store(key, *binary);
  }
  memory_cache().store(key, *binary);
}

}  // namespace gpuemit::jit
