// Places the modules in columns, each to the right of all that it requires. It is Sugiyama's method: an edge that
// passes a column gets a thin slot there, and sweeps pull each slot towards its neighbours.

/**
 * @typedef {object} Slot
 * @property {string} name Of its module, or of the required one whose edges pass here.
 * @property {number} column
 * @property {number} height
 * @property {number} y Of its middle.
 * @property {Slot[]} left
 * @property {Slot[]} right
 * @typedef {{ from: string, to: string, slots: Slot[] }} Edge From a module to one that it requires. The slots start at that one.
 */

const moduleHeight = 30;
const passageHeight = 9;
const sweeps = 12;

/** An edge that closes a cycle does not count. @param {Map<string, string[]>} requires */
function columnsOf(requires) {
  /** @type {Map<string, number>} */
  const columns = new Map();
  /** @param {string} name @returns {number} */
  const visit = (name) => {
    if (!columns.has(name)) {
      columns.set(name, -1);
      columns.set(name, Math.max(-1, ...(requires.get(name) ?? []).map(visit)) + 1);
    }
    return columns.get(name) ?? 0;
  };
  for (const name of requires.keys()) visit(name);
  return columns;
}

/** @param {Slot[]} slots */
const heightOf = (slots) => slots.reduce((sum, it) => sum + it.height, 0);

/**
 * Puts each slot as near to where it wants to be as the others allow: runs that would overlap move as one.
 * @param {Slot[]} slots @param {(slot: Slot) => number} wish @param {number} room
 */
function arrange(slots, wish, room) {
  /** @type {{ slots: Slot[], top: number }[]} */
  const runs = [];
  const wishes = slots.map((slot) => ({ slot, y: wish(slot) })).sort((a, b) => a.y - b.y);
  for (const { slot, y } of wishes) {
    let run = { slots: [slot], top: y - slot.height / 2 };
    for (;;) {
      run.top = Math.max(0, Math.min(run.top, room - heightOf(run.slots)));
      const above = runs.at(-1);
      if (!above || above.top + heightOf(above.slots) <= run.top) break;
      runs.pop();
      const both = [...above.slots, ...run.slots];
      run = {
        slots: both,
        top: (above.top * above.slots.length + (run.top - heightOf(above.slots)) * run.slots.length) / both.length,
      };
    }
    runs.push(run);
  }
  for (const run of runs)
    run.slots.reduce((top, slot) => ((slot.y = top + slot.height / 2), top + slot.height), run.top);
}

/** @param {Map<string, string[]>} requires What each module requires. Every name in it is also a key. */
export function layOut(requires) {
  /** @type {Slot[][]} */
  const columns = [];
  /** @param {string} name @param {number} column @param {number} height */
  const slotFor = (name, column, height) => {
    const slots = (columns[column] ??= []);
    /** @type {Slot} */
    const slot = slots.find((it) => it.name === name) ?? {
      name,
      column,
      height,
      y: heightOf(slots),
      left: [],
      right: [],
    };
    if (!slots.includes(slot)) slots.push(slot);
    return slot;
  };
  const nodes = new Map([...columnsOf(requires)].map(([name, column]) => [name, slotFor(name, column, moduleHeight)]));

  /** @type {Edge[]} */
  const edges = [];
  for (const [from, end] of nodes) {
    for (const start of (requires.get(from) ?? []).flatMap((it) => nodes.get(it) ?? [])) {
      const slots = [start];
      for (let column = start.column + 1; column < end.column; column++)
        slots.push(slotFor(start.name, column, passageHeight));
      slots.push(end);
      if (start.column < end.column)
        slots.reduce((left, right) => (left.right.push(right), right.left.push(left), right));
      edges.push({ from, to: start.name, slots });
    }
  }

  const height = Math.max(0, ...columns.map(heightOf));
  const mean = (/** @type {Slot[]} */ near, /** @type {Slot} */ slot) =>
    near.length ? near.reduce((sum, it) => sum + it.y, 0) / near.length : slot.y;
  // The first column starts spread out, so that each family of modules gathers in a band of its own.
  columns[0]?.forEach((slot, i, all) => (slot.y = ((i + 0.5) * height) / all.length));
  for (let sweep = 0; sweep < sweeps; sweep++) {
    for (const slots of columns.slice(1))
      arrange(slots, (it) => mean([...it.left, ...it.left, ...(sweep ? it.right : [])], it), height);
    arrange(columns[0] ?? [], (it) => mean(it.right, it), height);
  }
  return { nodes, edges, columns: columns.length, height };
}
