#pragma once

#include <coroutine>
#include <utility>

namespace fabricast {

/// A lazy sequence, written as a coroutine that says `co_yield item`. It holds a small frame and no stack.
/// To splice in another: `for (Stream<T> part = other(); const T* item = part.next();) co_yield *item;`
template <class Item>
class Stream {
public:
  struct promise_type {
    const Item* item = nullptr;

    Stream get_return_object() { return Stream(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(const Item& next) noexcept {
      item = &next;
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
    if (handle_) {
      handle_.destroy();
    }
  }

  explicit operator bool() const { return static_cast<bool>(handle_); }

  const void* frame() const { return handle_.address(); }

  /// The next item, valid until the following call; null at the end, after which it must not be called again.
  const Item* next() {
    handle_.resume();
    return handle_.promise().item;
  }

private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Stream(Handle handle) : handle_(handle) {}
  Handle handle_;
};

} // namespace fabricast
