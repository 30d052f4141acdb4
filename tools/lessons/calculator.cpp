#include "tools/lessons/calculator.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <list>
#include <set>

#include <boost/algorithm/string/erase.hpp>
#include <lua5.4/lauxlib.h>
#include <lua5.4/lua.h>

#include "sim/errors.hpp"

namespace fabricast::lessons {
namespace {

constexpr int most_steps = 100'000;           // of one formula
constexpr std::size_t most_memory = 32 << 20; // of them all
constexpr std::size_t longest_value = 20'000;

std::string string_at(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = luaL_tolstring(lua, index, &size);
  std::string copy(text, size);
  lua_pop(lua, 1);
  return copy;
}

Scalar scalar_at(lua_State* lua, int index) {
  switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN:
      return lua_toboolean(lua, index) != 0;
    case LUA_TNUMBER:
      return lua_tonumber(lua, index);
    case LUA_TSTRING:
      if (lua_rawlen(lua, index) > longest_value) {
        throw InputError("a text may have at most {} bytes", longest_value);
      }
      return string_at(lua, index);
    case LUA_TFUNCTION:
      throw InputError("this is a function; give it its arguments in brackets, as in time(x)");
    default:
      throw InputError("this gives no number, text or comparison");
  }
}

/// Records within a record are left out.
Value value_at(lua_State* lua, int index) {
  if (!lua_istable(lua, index)) {
    return scalar_at(lua, index);
  }
  const int table = lua_absindex(lua, index);
  Record record;
  for (lua_pushnil(lua); lua_next(lua, table) != 0; lua_pop(lua, 1)) {
    if (!lua_istable(lua, -1)) {
      record[string_at(lua, -2)] = scalar_at(lua, -1);
    }
  }
  return record;
}

int raise(lua_State* lua, const std::string& message) {
  lua_pushlstring(lua, message.data(), message.size());
  return lua_error(lua);
}

int refuse_unknown_name(lua_State* lua) {
  std::vector<std::string> known;
  for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
    known.push_back(string_at(lua, -2));
  }
  std::ranges::sort(known);
  return raise(lua, unknown_name("name", string_at(lua, 2), known));
}

/// Makes it an error to read what the table on top of the stack lacks.
void make_strict(lua_State* lua) {
  lua_newtable(lua);
  lua_pushcfunction(lua, refuse_unknown_name);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
}

void push_scalar(lua_State* lua, const Scalar& scalar) {
  if (const auto* text = std::get_if<std::string>(&scalar)) {
    lua_pushlstring(lua, text->data(), text->size());
  } else if (const auto* number = std::get_if<double>(&scalar)) {
    lua_pushnumber(lua, *number);
  } else {
    lua_pushboolean(lua, static_cast<int>(std::get<bool>(scalar)));
  }
}

void push_record(lua_State* lua, const Record& record) {
  std::map<std::string, Record> inner;
  lua_newtable(lua);
  for (const auto& [name, scalar] : record) {
    if (const std::size_t dot = name.find('.'); dot != std::string::npos) {
      inner[name.substr(0, dot)][name.substr(dot + 1)] = scalar;
    } else {
      push_scalar(lua, scalar);
      lua_setfield(lua, -2, name.c_str());
    }
  }
  for (const auto& [name, fields] : inner) {
    push_record(lua, fields);
    lua_setfield(lua, -2, name.c_str());
  }
  make_strict(lua);
}

void push(lua_State* lua, const Value& value) {
  if (const auto* record = std::get_if<Record>(&value)) {
    push_record(lua, *record);
  } else {
    push_scalar(lua, std::get<Scalar>(value));
  }
}

int call_function(lua_State* lua) {
  const auto& function = *static_cast<Calculator::Function*>(lua_touserdata(lua, lua_upvalueindex(1)));
  try {
    std::vector<Value> arguments;
    for (int index = 1, count = lua_gettop(lua); index <= count; ++index) {
      arguments.push_back(value_at(lua, index));
    }
    push(lua, function(arguments));
    return 1;
  } catch (const std::exception& error) {
    return raise(lua, error.what());
  }
}

template <class Wanted>
const Wanted& wanted_in(const Value& value, std::string_view what) {
  const auto* scalar = std::get_if<Scalar>(&value);
  if (scalar == nullptr) {
    throw InputError("this is a whole record where {} is needed; pick a field, as in at{{...}}.time_s", what);
  }
  if (!std::holds_alternative<Wanted>(*scalar)) {
    throw InputError("{} is needed here", what);
  }
  return std::get<Wanted>(*scalar);
}

} // namespace

double number_in(const Value& value) {
  const double number = wanted_in<double>(value, "a number");
  if (!std::isfinite(number)) {
    throw InputError("this is no finite number; look for a division by zero");
  }
  return number;
}

bool truth_in(const Value& value) {
  return wanted_in<bool>(value, "a comparison such as a < b");
}

const std::string& text_in(const Value& value) {
  return wanted_in<std::string>(value, "a text in quotes");
}

struct Calculator::State {
  std::size_t memory = 0;
  bool is_limited = false; // only while Lua can recover from a refusal
  std::list<Function> functions;
  std::set<std::string> taken;
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua{lua_newstate(allocate, this), lua_close};

  static void* allocate(void* owner, void* block, std::size_t old_size, std::size_t size) {
    State& state = *static_cast<State*>(owner);
    const std::size_t after = state.memory + size - (block == nullptr ? 0 : old_size);
    if (state.is_limited && after > std::max(most_memory, state.memory)) {
      return nullptr;
    }
    state.memory = after;
    if (size == 0) {
      std::free(block);
      return nullptr;
    }
    return std::realloc(block, size);
  }

  /// Leaves the formula's value alone on the stack.
  void run(const std::string& formula) {
    const std::string code = "return " + formula;
    lua_settop(lua.get(), 0);
    lua_sethook(
        lua.get(), [](lua_State* running, lua_Debug*) { raise(running, "this takes too many steps for a formula"); },
        LUA_MASKCOUNT, most_steps);
    is_limited = true;
    const bool is_read = luaL_loadbufferx(lua.get(), code.data(), code.size(), "=", "t") == LUA_OK;
    const bool has_run = is_read && lua_pcall(lua.get(), 0, 1, 0) == LUA_OK;
    is_limited = false;
    if (!has_run) {
      throw InputError("{}{}", boost::erase_first_copy(string_at(lua.get(), -1), ":1: "),
                       is_read ? "" : "; a formula looks like a / b, a == b or time(at{nodes=4}.time_s)");
    }
  }
};

Calculator::Calculator() : state_(std::make_unique<State>()) {
  lua_pushglobaltable(state_->lua.get());
  make_strict(state_->lua.get());
}

Calculator::~Calculator() = default;

void Calculator::define(const std::string& name, const Value& value) {
  state_->taken.insert(name);
  push(state_->lua.get(), value);
  lua_setglobal(state_->lua.get(), name.c_str());
}

void Calculator::define_function(const std::string& name, Function function) {
  state_->taken.insert(name);
  lua_pushlightuserdata(state_->lua.get(), &state_->functions.emplace_back(std::move(function)));
  lua_pushcclosure(state_->lua.get(), call_function, 1);
  lua_setglobal(state_->lua.get(), name.c_str());
}

void Calculator::assign(const std::string& name, const std::string& formula) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (state_->taken.contains(name)) {
    throw InputError("the name '{}' is built in; choose another", name);
  }
  if (!std::ranges::all_of(name, is_plain)) {
    throw InputError("a formula could not use the name '{}'; write it with letters, digits and _ only", name);
  }
  state_->run(formula);
  lua_setglobal(state_->lua.get(), name.c_str());
}

Value Calculator::evaluate(const std::string& formula) {
  state_->run(formula);
  return value_at(state_->lua.get(), -1);
}

} // namespace fabricast::lessons
