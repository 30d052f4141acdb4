#include "tools/lessons/prose.hpp"

#include <list>
#include <sstream>

#include <boost/algorithm/string/trim.hpp>
#include <boost/algorithm/string/trim_all.hpp>
#include <kainjow/mustache.hpp>

#include "platforms/input.hpp"
#include "tools/lessons/calculator.hpp"
#include "tools/lessons/figures.hpp"
#include "tools/lessons/lesson.hpp"

namespace fabricast::lessons {
namespace {

namespace mustache = kainjow::mustache;

constexpr std::string_view indent = "    ";
constexpr std::string_view dash = "- ";

/// Answers each tag by working it out.
class Formulas final : public mustache::basic_context<std::string> {
public:
  Formulas(const Source& source, Calculator& calculator) : source_(source), calculator_(calculator) {}

  void push(const mustache::data*) override {}
  void pop() override {}

  const mustache::data* get(const std::string& formula) const override {
    return located(fmt::format("{}: {{{{{}}}}}", place_of(formula), formula), [&] {
      const Value value = calculator_.evaluate(formula);
      const auto* scalar = std::get_if<Scalar>(&value);
      if (const auto* truth = std::get_if<bool>(scalar)) {
        return &answers_.emplace_back(*truth);
      }
      const auto* text = std::get_if<std::string>(scalar);
      return &answers_.emplace_back(text != nullptr ? *text : figure_text(number_in(value)));
    });
  }

  const mustache::data* get_partial(const std::string& name) const override {
    throw InputError("{}: a lesson cannot include '{}'; write its text here", source_.place(name), name);
  }

private:
  const Source& source_;
  Calculator& calculator_;
  mutable std::list<mustache::data> answers_;

  /// A short formula may also be a word of the prose.
  std::string place_of(const std::string& formula) const {
    const std::string closed = formula + "}}";
    return source_.place(source_.text.find(closed) != std::string::npos ? closed : formula);
  }
};

std::string filled(const Source& source, Calculator& calculator) {
  mustache::mustache pattern(source.text);
  if (!pattern.is_valid()) {
    throw InputError("{}: {} bytes into this text; close each {{{{ with }}}}, and each {{{{#a}}}} with {{{{/a}}}}",
                     source.place(), pattern.error_message());
  }
  pattern.set_custom_escape([](const std::string& text) { return text; }); // a page takes it all as text
  Formulas formulas(source, calculator);
  return pattern.render(formulas);
}

} // namespace

Prose prose_of(const Source& source, Calculator& calculator) {
  using enum Block::Kind;
  Prose prose;
  std::istringstream lines(filled(source, calculator));
  bool is_open = false;
  for (std::string line; std::getline(lines, line); is_open = !line.empty()) {
    boost::trim_right(line);
    if (line.empty()) {
      continue;
    }
    const bool is_step = line.starts_with(dash);
    const bool is_indented = line.starts_with(indent);
    if (!is_open || (is_step && prose.back().kind != steps) || (!is_indented && prose.back().kind == verbatim)) {
      prose.push_back({is_step ? steps : (is_indented ? verbatim : paragraph)});
    }
    Block& block = prose.back();
    if (block.kind == verbatim) {
      block.lines.push_back(line.substr(indent.size()));
    } else if (is_step || block.lines.empty()) {
      block.lines.push_back(boost::trim_copy(line.substr(is_step ? dash.size() : 0)));
    } else {
      block.lines.back() += " " + boost::trim_copy(line);
    }
  }
  return prose;
}

std::string line_of(const Source& source, Calculator& calculator) {
  return boost::trim_fill_copy(filled(source, calculator), " ");
}

} // namespace fabricast::lessons
