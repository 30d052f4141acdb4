import { html } from "./dom.js";

/**
 * @param {string} text
 * @param {() => void} act
 * @param {string} [description] For a text that is only a sign.
 */
export function button(text, act, description) {
  const made = html("button", { type: "button", title: description, "aria-label": description }, text);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} label
 * @param {HTMLElement[]} members
 */
export function group(label, members) {
  return html("div", { class: "control", role: "group", "aria-label": label }, html("span", {}, label), members);
}

/**
 * One of several: buttons for a few short names, and otherwise a menu. There is no control for a single name.
 * @param {string} label
 * @param {string[]} names
 * @param {(index: number) => void} chosen
 * @param {number} first
 */
export function choice(label, names, chosen, first = 0) {
  if (names.length < 2) {
    return undefined;
  }
  if (names.length > 5 || names.join("").length > 44) {
    const menu = html(
      "select",
      { "aria-label": label },
      names.map((name) => html("option", {}, name)),
    );
    menu.selectedIndex = first;
    menu.addEventListener("change", () => chosen(menu.selectedIndex));
    return group(label, [menu]);
  }
  /** @param {number} pressed */
  const press = (pressed) =>
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", `${index === pressed}`));
  const buttons = names.map((name, index) =>
    button(name, () => {
      press(index);
      chosen(index);
    }),
  );
  press(first);
  return group(label, buttons);
}

/**
 * @param {string} label
 * @param {boolean} isOn
 * @param {(isOn: boolean) => void} changed
 */
export function toggle(label, isOn, changed) {
  const box = html("input", { type: "checkbox" });
  box.checked = isOn;
  box.addEventListener("change", () => changed(box.checked));
  return html("label", { class: "control" }, box, label);
}

/**
 * A row of controls.
 * @param {import("./dom.js").Child[]} members
 */
export function controls(members) {
  return members.some(Boolean) && html("div", { class: "controls" }, members);
}

/**
 * A choice, over what `make` gives for it.
 * @param {string} label
 * @param {string[]} names
 * @param {(index: number) => import("./dom.js").Child} make
 */
export function switching(label, names, make) {
  const shown = html("div", {}, make(0));
  const control = choice(label, names, (index) => {
    shown.style.minHeight = `${shown.offsetHeight}px`; // so that the page does not jump before the charts are drawn
    shown.replaceChildren(make(index) || "");
    requestAnimationFrame(() => requestAnimationFrame(() => shown.style.removeProperty("min-height")));
  });
  return html("div", {}, controls([control]), shown);
}
