#include "core/context.hpp"

namespace gpuemit::core {

void refuse_handle(Id id, const Label& label, const char* kind) {
  if (id == 0) refuse(label.str(), "is null");
  throw Error(GPUEMIT_INVALID_HANDLE,
              text(label.str(), ": is not a live ", kind,
                   " (it was destroyed, is of another kind, or was never issued)"));
}

void refuse_wait_in_capture() {
  refuse("context", "the call would wait, which it cannot while its stream is being captured");
}

Id Context::open(std::unique_ptr<Backend> backend, HostWork host_work) {
  const auto context = std::make_shared<Context>(std::move(backend));
  context->host_work = host_work;
  context->id_ = issue_handle(context);
  return context->id_;
}

Context::Visit::Visit(const char* call, const void* handle, const Label& label, const char* kind)
    : context_(owner_of(id_of(handle))) {
  if (context_ != nullptr) lock_ = std::unique_lock(context_->mutex_);
  // Another thread may have closed the context while this one waited for the lock.
  if (context_ == nullptr || context_->id_ == 0) refuse_handle(id_of(handle), label, kind);
  context_->call_ = call;
  context_->backend_->enter();
}

Context::Visit::~Visit() {
  ending_.swap(context_->ending_);
  // A job keeps its memory for the next call, but not that of a wide item.
  constexpr size_t kMaxKeptWords = size_t{1} << 16;
  if (context_->job.constants.capacity() > kMaxKeptWords)
    context_->job.constants = std::vector<uint64_t>();
  context_->keep_to_cache_limit();
  context_->backend_->leave();
  if (context_->id_ == 0) context_->backend_.reset();
}

void Context::set_cache_limit(int64_t bytes) {
  backend_->set_cache_limit(bytes);
  cache_limit_ = bytes;
}

void Context::keep_to_cache_limit() noexcept {
  if (cache_limit_ < 0) return;
  try {
    if (backend_->memory_use().cached > cache_limit_ && !backend_->capturing()) backend_->trim();
  } catch (const std::exception&) {
    // The device has failed, which the next call that uses it reports.
  }
}

Id Context::add(std::unique_ptr<Object> object, std::vector<Id> sources) {
  const Id id = issue_handle(shared_from_this());
  try {
    object->id_ = id;
    object->sources_ = std::move(sources);
    const Object& added = *(objects_[id] = std::move(object));
    for (const Id source : added.sources_) objects_.at(source)->dependents_.insert(id);
  } catch (...) {
    revoke_handle(id);
    if (objects_.contains(id)) destroy(id);
    throw;
  }
  return id;
}

// Dependents go first. The walk uses no stack, as a chain of slices may be of any length.
void Context::destroy(Id id) noexcept {
  Id at = id;
  for (bool done = false; !done;) {
    Object& object = *objects_.find(at)->second;
    if (!object.dependents_.empty()) {
      const Id dependent = *object.dependents_.begin();
      objects_.find(dependent)->second->reached_from_ = at;
      at = dependent;
      continue;
    }
    for (const Id source : object.sources_) objects_.find(source)->second->dependents_.erase(at);
    done = at == id;
    const Id back = object.reached_from_;
    revoke_handle(at);
    objects_.erase(at);
    at = back;
  }
}

void Context::close() noexcept {
  for (const auto& [id, object] : objects_) revoke_handle(id);
  objects_.clear();
  revoke_handle(id_);
  id_ = 0;
}

}  // namespace gpuemit::core
