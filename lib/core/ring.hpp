// A list that allocates nothing, and whose members leave it when they end.
#pragma once

namespace gpuemit::core {

// Each member holds a link. The list itself is a link with no member.
template <class Member>
class Ring {
 public:
  explicit Ring(Member* member = nullptr) : member_(member) {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { leave(); }

  void join(Ring& list) {
    leave();
    next_ = &list;
    previous_ = list.previous_;
    previous_->next_ = next_->previous_ = this;
  }

  void leave() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Ring* link = next_; link != this; link = link->next_) visit(*link->member_);
  }

 private:
  Member* member_;
  Ring* previous_ = this;
  Ring* next_ = this;
};

}  // namespace gpuemit::core
