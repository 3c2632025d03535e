// An intrusive, doubly linked list: joining and leaving never allocate and never fail.
#pragma once

#include "gyre/check.hpp"

namespace gyre {

// The base of whatever a List holds. It is in at most one list, and leaves it when destroyed.
class ListNode {
 public:
  ListNode() = default;
  ListNode(const ListNode&) = delete;
  ListNode& operator=(const ListNode&) = delete;
  ~ListNode() { unlink(); }

  [[nodiscard]] bool linked() const { return next_ != this; }

  // Does nothing if the node is in no list.
  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

 private:
  template <class T>
  friend class List;

  ListNode* previous_ = this;
  ListNode* next_ = this;
};

// Owns none of its items.
template <class T>
class List {
 public:
  // Stays valid until its own item leaves the list.
  class Iterator {
   public:
    explicit Iterator(ListNode* node) : node_(node) {}
    T& operator*() const { return static_cast<T&>(*node_); }
    T* operator->() const { return &**this; }
    Iterator& operator++() {
      node_ = node_->next_;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    ListNode* node_;
  };

  List() = default;
  ~List() {
    while (!empty()) ends_.next_->unlink();
  }

  [[nodiscard]] bool empty() const { return !ends_.linked(); }
  [[nodiscard]] Iterator begin() const { return Iterator(ends_.next_); }
  [[nodiscard]] Iterator end() const { return Iterator(const_cast<ListNode*>(&ends_)); }

  // The list must not be empty.
  [[nodiscard]] T& front() const {
    GYRE_CHECK(!empty());
    return *begin();
  }

  void push_back(T& item) { insert(item, ends_); }
  void push_front(T& item) { insert(item, *ends_.next_); }
  void remove(T& item) { static_cast<ListNode&>(item).unlink(); }

  // Null if the list is empty.
  T* pop_front() {
    if (empty()) return nullptr;
    ListNode* first = ends_.next_;
    first->unlink();
    return static_cast<T*>(first);
  }

  // Moves all of another list's items to the back of this one.
  void take_all(List& other) {
    if (other.empty()) return;
    ListNode& first = *other.ends_.next_;
    ListNode& last = *other.ends_.previous_;
    other.ends_.previous_ = other.ends_.next_ = &other.ends_;
    first.previous_ = ends_.previous_;
    last.next_ = &ends_;
    ends_.previous_->next_ = &first;
    ends_.previous_ = &last;
  }

 private:
  static void insert(ListNode& node, ListNode& before) {
    GYRE_CHECK(!node.linked());
    node.previous_ = before.previous_;
    node.next_ = &before;
    before.previous_->next_ = &node;
    before.previous_ = &node;
  }

  ListNode ends_;
};

}  // namespace gyre
