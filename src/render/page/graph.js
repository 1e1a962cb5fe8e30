/* exported Graph */

/**
 * @typedef {object} GraphNode
 * @property {PageBlock} block
 * @property {string} unit The title of its plan, if there are several.
 * @property {PageChange[]} changes The most harmful first.
 * @property {GraphNode[]} needs
 * @property {GraphNode[]} neededBy
 */

/** Pictures of the blocks that change and of the units of a tree, each to the right of those that it needs. */
class Graph {
  static MOST_NODES = 200;
  static MOST_NEIGHBOURS = 8;
  static BOX = { width: 220, height: 46, gapX: 56, gapY: 14, letters: 26 };

  /**
   * @param {PageData} data
   * @param {(change: PageChange) => void} onOpen
   */
  constructor(data, onOpen) {
    this.onOpen = onOpen;
    this.nodes = Graph.linked(data.blocks);
    const units = data.plans.length > 1 ? data.plans : [];
    this.units = Graph.linked(
      units.map(({ title, needs, cautions }) => ({
        name: title,
        module: cautions.length > 0 ? "see the caution above" : "",
        needs,
      })),
    );
    for (const change of data.changes) {
      const [node, unit] = [this.nodeOf(change), this.units[change.plan]];
      unit?.changes.push(change);
      node?.changes.push(change);
      if (node && unit) node.unit = unit.block.name;
    }
  }

  /** @param {PageBlock[]} blocks */
  static linked(blocks) {
    /** @type {GraphNode[]} */
    const nodes = blocks.map((block) => ({ block, unit: "", changes: [], needs: [], neededBy: [] }));
    for (const node of nodes) {
      node.needs = node.block.needs.flatMap((index) => nodes[index] ?? []);
      for (const needed of node.needs) needed.neededBy.push(node);
    }
    return nodes;
  }

  /** All the units of a tree; nothing for a single plan. */
  unitOverview() {
    if (this.units.length === 0) return [];
    return [
      element("h3", "", "Units"),
      element("p", "hint", "An arrow leads from a unit to one that depends on it."),
      this.picture(Graph.layers(this.units)),
      element("h3", "", "Resources"),
    ];
  }

  /** @param {PageChange} change */
  nodeOf(change) {
    return this.nodes[change.block ?? -1];
  }

  /**
   * The blocks of some changes. Of too many, those that have arrows come first.
   * @param {PageChange[]} changes
   */
  overview(changes) {
    const all = new Set(changes.flatMap((change) => this.nodeOf(change) ?? []));
    if (all.size === 0) return [element("p", "empty", "No resource to draw.")];
    /** @type {Set<GraphNode>} */
    const tied = new Set();
    for (const node of all) {
      const others = [...node.needs, ...node.neededBy].filter((other) => all.has(other));
      if (others.length > 0) for (const each of [node, ...others]) tied.add(each);
    }
    const drawn = [...new Set([...tied, ...all])].slice(0, Graph.MOST_NODES);
    const alone = drawn.filter((node) => !tied.has(node));
    const cut = `${drawn.length} of ${counted(all.size, "block")} are drawn; filter to see others. `;
    const legend = "An arrow leads from a block to one that depends on it.";
    const parts = [];
    parts.push(element("p", "hint", (drawn.length < all.size ? cut : "") + legend));
    if (tied.size > 0) parts.push(this.picture(Graph.layers(drawn.filter((n) => tied.has(n)))));
    if (alone.length > 0) {
      const boxes = element("div", "loose", ...alone.map((node) => this.picture([[node]])));
      parts.push(element("h3", "", "Tied to none of these"), boxes);
    }
    return parts;
  }

  /**
   * What a change's block needs and what needs it; nothing if it stands alone.
   * @param {PageChange} change
   */
  neighbourhood(change) {
    const node = this.nodeOf(change);
    if (!node || node.needs.length + node.neededBy.length === 0) return [];
    const before = node.needs.slice(0, Graph.MOST_NEIGHBOURS);
    const after = node.neededBy.filter((n) => !before.includes(n)).slice(0, Graph.MOST_NEIGHBOURS);
    const columns = [before, [node], after].filter((column) => column.length > 0);
    const more = new Set([...node.needs, ...node.neededBy]).size - before.length - after.length;
    return [
      element("h3", "", "Dependencies that change too"),
      element("div", "scroller", this.picture(columns, node)),
      element("p", "hint", more > 0 ? `And ${more.toLocaleString("en")} more.` : ""),
    ];
  }

  /**
   * Puts each node in the column after the last of its needs, and near them.
   * @param {GraphNode[]} nodes
   */
  static layers(nodes) {
    const drawn = new Set(nodes);
    /** @type {Map<GraphNode, number>} */
    const depths = new Map();
    /** @type {(node: GraphNode) => number} */
    const depthOf = (node) => {
      if (!depths.has(node)) {
        depths.set(node, 0); // Ends a cycle, which stored dependencies may have.
        const needed = node.needs.filter((other) => drawn.has(other));
        depths.set(node, 1 + Math.max(-1, ...needed.map(depthOf)));
      }
      return depths.get(node) ?? 0;
    };
    /** @type {GraphNode[][]} */
    const sparse = [];
    for (const node of nodes) (sparse[depthOf(node)] ??= []).push(node);
    const columns = sparse.filter(Boolean);

    /** @type {Map<GraphNode, number>} */
    const rows = new Map();
    /** @param {GraphNode} node */
    const pull = (node) => {
      const known = node.needs.flatMap((other) => rows.get(other) ?? []);
      return known.reduce((sum, row) => sum + row, 0) / Math.max(1, known.length);
    };
    for (const column of columns) {
      column.sort((a, b) => pull(a) - pull(b)).forEach((node, row) => rows.set(node, row));
    }
    return columns;
  }

  /**
   * @param {GraphNode[][]} columns
   * @param {GraphNode} [current] If given, only its arrows are drawn.
   */
  picture(columns, current) {
    const { width, height, gapX, gapY } = Graph.BOX;
    /** @type {Map<GraphNode, {x: number, y: number}>} */
    const places = new Map();
    columns.forEach((column, i) => {
      column.forEach((node, row) => {
        places.set(node, { x: 2 + i * (width + gapX), y: 2 + row * (height + gapY) });
      });
    });
    const picture = svgElement("svg", {
      width: 4 + columns.length * (width + gapX) - gapX,
      height: 4 + Math.max(...columns.map((column) => column.length)) * (height + gapY),
    });
    for (const [node, to] of places) {
      for (const needed of node.needs) {
        const from = places.get(needed);
        if (from && (!current || current === node || current === needed)) {
          picture.append(Graph.arrow(from.x + width, from.y + height / 2, to.x, to.y + height / 2));
        }
      }
    }
    for (const [node, place] of places) picture.append(this.box(node, place, node === current));
    return picture;
  }

  /**
   * One that skips a column runs in the gap below a row, so that it touches no box on its way.
   * @param {number} x1
   * @param {number} y1
   * @param {number} x2
   * @param {number} y2
   */
  static arrow(x1, y1, x2, y2) {
    const { height, gapX, gapY } = Graph.BOX;
    /** @type {(rise: number) => string} */
    const bend = (rise) => `c${gapX * 0.6} 0 ${gapX * 0.4} ${rise} ${gapX} ${rise}`;
    const lane = y1 + (height + gapY) / 2;
    const way =
      x2 - x1 === gapX ? bend(y2 - y1) : `${bend(lane - y1)}H${x2 - gapX}${bend(y2 - lane)}`;
    return svgElement("path", { class: "arrow", d: `M${x1} ${y1}${way}m-7 -4l6 4l-6 4` });
  }

  /**
   * @param {GraphNode} node
   * @param {{x: number, y: number}} place
   * @param {boolean} isCurrent
   */
  box({ block, unit, changes }, { x, y }, isCurrent) {
    const { width, height, letters } = Graph.BOX;
    const effects = [...new Set(changes.map((change) => change.effect))].join(", ");
    const what = changes.length > 1 ? `${effects} ×${changes.length}` : effects;
    /** @type {(text: string, most: number) => string} */
    const fit = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
    // Paths differ at their ends.
    const isLongPath = block.name.includes("/") && block.name.length > letters;
    const name = isLongPath ? `…${block.name.slice(1 - letters)}` : fit(block.name, letters);
    const box = svgElement(
      "g",
      {
        class: `node ${changes[0]?.effect ?? ""} ${isCurrent ? "current" : ""}`,
        transform: `translate(${x} ${y})`,
        role: "link",
        tabindex: 0,
      },
      svgElement("title", {}, `${[block.module, block.name].filter(Boolean).join(".")}: ${what}`),
      svgElement("rect", { width, height, rx: 8 }),
      svgElement("text", { x: 12, y: 19, class: "name" }, name),
      svgElement(
        "text",
        { x: 12, y: 36, class: "note" },
        fit([what, unit, block.module].filter(Boolean).join(" · ") || "no changes", letters + 8),
      ),
    );
    const open = () => changes[0] && this.onOpen(changes[0]);
    box.addEventListener("click", open);
    box.addEventListener("keydown", (event) => event.key === "Enter" && open());
    return box;
  }
}
