/**
 * The items under each key, in the order in which the keys first appear.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const members = groups.get(key) ?? [];
    groups.set(key, members);
    members.push(item);
  }
  return [...groups];
}
