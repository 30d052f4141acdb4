#pragma once

#include <coroutine>
#include <utility>

namespace fabricast {

/// A lazy sequence, written as a coroutine that says `co_yield item`. It holds a small frame and no stack.
/// `co_yield other_stream` splices in one that has not begun, and its items then cost no more than one's own.
template <class Item>
class Stream {
public:
  struct promise_type {
    const Item* item = nullptr;
    std::coroutine_handle<promise_type> inner; // just spliced in
    std::coroutine_handle<promise_type> outer; // goes on when this one ends

    Stream get_return_object() { return Stream(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(const Item& next) noexcept {
      item = &next;
      return {};
    }
    std::suspend_always yield_value(Stream&& part) noexcept {
      item = nullptr;
      inner = std::exchange(part.handle_, {});
      return {};
    }
    void return_void() { item = nullptr; }
    void unhandled_exception() { throw; }
  };

  Stream() = default;
  Stream(Stream&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Stream& operator=(Stream&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Stream() {
    while (handle_) {
      leave();
    }
  }

  explicit operator bool() const { return static_cast<bool>(handle_); }

  const void* frame() const { return handle_.address(); }

  /// The next item, valid until the following call; null at the end, after which it must not be called again.
  const Item* next() {
    for (;;) {
      handle_.resume();
      promise_type& promise = handle_.promise();
      if (promise.item != nullptr) [[likely]] {
        return promise.item;
      }
      if (promise.inner) {
        promise.inner.promise().outer = handle_;
        handle_ = std::exchange(promise.inner, {});
      } else if (promise.outer) {
        leave();
      } else {
        return nullptr;
      }
    }
  }

private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Stream(Handle handle) : handle_(handle) {}
  void leave() { std::exchange(handle_, handle_.promise().outer).destroy(); }

  Handle handle_; // the innermost
};

} // namespace fabricast
