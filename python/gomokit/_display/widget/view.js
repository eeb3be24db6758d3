// Python keeps the game and draws it. This shows what it sends and forwards what the user does.

const PATIENCE_MS = 700;
const WAITING = "Waiting for the kernel… If it has stopped, run the cell again.";
const STOPPED = "The kernel was restarted or is gone. Run the cell again to use this board.";
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function clamp(value, last) {
  return Math.max(0, Math.min(last, value));
}

// Sends the user's requests one at a time. A quick hand may run ahead of the kernel, but a click
// that has waited, for a busy kernel or for the opponent, would land on a position not yet seen.
function connect(model, el, onchange) {
  const answers = new Map();
  let queue = [];
  model.on("msg:custom", ({ id }) => answers.get(id)?.());
  model.on("change:_thinking", () => (queue = []));
  model.on("comm_live_update", lose);
  const connection = model.widget_manager?.kernel;
  connection?.disposed?.connect(lose);
  connection?.statusChanged?.connect((_, status) => status === "dead" && lose());

  const kernel = {
    live: !el.classList.contains("jupyter-widgets-disconnected"),
    busy: false,
    late: false,
    async request(message) {
      const id = Math.random();
      await new Promise((resolve) => {
        answers.set(id, resolve);
        model.send({ ...message, id });
      }).catch(lose);
      answers.delete(id);
    },
    async ask(message) {
      if (kernel.late || model.get("_thinking")) return;
      if (message.type === "go") queue = [];
      queue.push(message);
      if (kernel.busy) return;
      kernel.busy = true;
      while (queue.length) {
        const timer = setTimeout(giveUp, PATIENCE_MS);
        await kernel.request(queue.shift());
        clearTimeout(timer);
      }
      kernel.busy = kernel.late = false;
      onchange();
    },
  };
  function giveUp() {
    queue = [];
    kernel.late = true;
    onchange();
  }
  // Where the host does not show its connection to the kernel, only a failure to send tells.
  function lose() {
    queue = [];
    kernel.live = false;
    onchange();
  }
  return kernel;
}

// Lets the mouse and the keyboard play. Returns what puts the cursor back on a new picture.
function pointer(board, help, kernel, keys, signal) {
  const points = () => [...board.querySelectorAll("[data-point]")];
  const size = Math.sqrt(points().length);
  let [row, col] = [size >> 1, size >> 1];
  const current = () => points()[row * size + col];
  const play = () => kernel.ask({ type: "click", point: current().dataset.point });
  const drawCursor = () => {
    board.querySelector(".gomokit-cursor")?.classList.remove("gomokit-cursor");
    current().classList.add("gomokit-cursor");
    help.textContent = `${current().textContent}. Arrow keys move, Enter plays.`;
  };
  // No click event comes if an analysis redraws the board between press and release.
  let pressed = -1;
  board.onpointerdown = ({ target, button }) => (pressed = button ? -1 : points().indexOf(target));
  board.onpointerup = ({ target }) => {
    const index = pressed;
    pressed = -1;
    if (index < 0 || index !== points().indexOf(target)) return;
    [row, col] = [Math.floor(index / size), index % size];
    board.classList.remove("gomokit-keyboard");
    play();
  };
  const onkey = (event) => {
    const { key } = event;
    const target = event.composedPath()[0];
    const isOnButton = target.tagName === "BUTTON" && board.parentNode.contains(target);
    if (target !== board && !(isOnButton && (key in ARROWS || key in keys))) return;
    // Shift+Enter and the like belong to the notebook.
    if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) {
      [row, col] = [clamp(row + ARROWS[key][0], size - 1), clamp(col + ARROWS[key][1], size - 1)];
    } else if (key === "Enter" || key === " ") play();
    else if (key in keys) kernel.ask(keys[key]);
    else return;
    event.preventDefault();
    event.stopPropagation();
    board.focus({ preventScroll: true });
    board.classList.add("gomokit-keyboard");
    drawCursor();
  };
  // Some versions of Jupyter take their shortcuts at the document, before the board sees a key.
  window.addEventListener("keydown", onkey, { capture: true, signal });
  return drawCursor;
}

function playControls({ model, button }) {
  const undo = button("Undo", { type: "undo" });
  button("Restart", { type: "restart" });
  const hint = button("Hint", { type: "hint" });
  return {
    keys: { Backspace: { type: "undo" } },
    update() {
      undo.disabled = !model.get("_can_undo");
      hint.disabled = model.get("_is_over");
    },
  };
}

function replayControls({ model, kernel, button, controls }) {
  const [BACK, NEXT] = [{ type: "back" }, { type: "next" }];
  const back = button("Back", BACK);
  const slider = add(controls, "input", { type: "range", ariaLabel: "Move" });
  const next = button("Next", NEXT);
  const curve = add(controls, "div", { className: "gomokit-curve" });
  const mistake = button("Next mistake", { type: "mistake" });
  const leave = button("Return to the game", { type: "return" });
  slider.oninput = () => kernel.ask({ type: "go", ply: slider.valueAsNumber });
  // Otherwise JupyterLab takes the arrow keys.
  slider.dataset.lmSuppressShortcuts = "true";
  // A click would be lost whenever the review redraws the curve between press and release.
  curve.onpointerdown = ({ target }) => {
    if (target.dataset.ply) kernel.ask({ type: "go", ply: Number(target.dataset.ply) });
  };

  // The review goes on only for as long as a view asks for it.
  let reviewing = false;
  async function review() {
    if (reviewing) return;
    reviewing = true;
    while (kernel.live && model.get("_unreviewed")) await kernel.request({ type: "review" });
    reviewing = false;
  }
  return {
    keys: { Backspace: BACK, PageUp: BACK, PageDown: NEXT, Escape: { type: "return" } },
    curve,
    update() {
      const [ply, last, trying] = ["ply", "_last_ply", "_trying"].map((name) => model.get(name));
      slider.max = last;
      if (!kernel.busy || kernel.late) slider.value = ply;
      back.disabled = ply === 0 && !trying;
      next.disabled = ply === last || trying;
      mistake.disabled = !model.get("_has_mistakes");
      leave.disabled = !trying;
      review();
    },
  };
}

// JupyterLab and Notebook 7 let a view reach the notebook, and so the picture that is saved in it.
function keepPicture(model) {
  const [id, data] = [model.get("_saved_id"), model.get("_saved_output")];
  for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
    for (let index = 0; index < (outputs?.length ?? 0); index++) {
      const output = outputs.get(index);
      const html = String(output.data["text/html"]);
      if (html.includes(id) && html !== data["text/html"]) {
        outputs.set(index, { ...output.toJSON(), data: { ...output.data, ...data } });
      }
    }
  }
}

function render({ model, el }) {
  const part = (parent, name, properties) =>
    add(parent, "div", { className: `gomokit-${name}`, ...properties });
  const root = add(el, "div", { className: "gomokit tex2jax_ignore mathjax_ignore" });
  const board = part(root, "board", { tabIndex: 0, role: "application", ariaLabel: "Board" });
  const panel = part(root, "panel");
  const status = part(panel, "status", { role: "status" });
  const controls = add(panel, "fieldset", { className: "gomokit-controls" });
  const notice = part(panel, "notice", { role: "alert" });
  // The picture that is saved with the notebook stays hidden for as long as this view exists.
  const saved = `.${model.get("_saved_id")}`;
  add(root, "style", {
    textContent: `${saved}, .jp-OutputArea-child:has(${saved}) { display: none !important }`,
  });

  const kernel = connect(model, el, update);
  const button = (textContent, message) =>
    add(controls, "button", { textContent, onclick: () => kernel.ask(message) });
  // After a click on a button, and when a button is disabled, the notebook would take the keys.
  const keepKeys = () => board.focus({ preventScroll: true });
  controls.onpointerup = ({ target }) => target.type === "range" || keepKeys();
  const makeControls = model.get("ply") === undefined ? playControls : replayControls;
  const mode = makeControls({ model, kernel, button, controls });

  function update() {
    const thinking = model.get("_thinking") ?? false;
    const trouble = !kernel.live ? STOPPED : kernel.late && !thinking ? WAITING : "";
    status.textContent = trouble || model.get("status");
    root.classList.toggle("gomokit-trouble", trouble !== "");
    root.classList.toggle("gomokit-waiting", kernel.late || thinking);
    board.inert = controls.disabled = !kernel.live;
    const focused = document.activeElement;
    mode.update();
    if (controls.contains(focused) && focused.disabled) keepKeys();
  }
  const bind = (name, node, property) => {
    const show = () => (node[property] = model.get(name) ?? "");
    model.on(`change:${name}`, show);
    show();
  };
  // Python escapes whatever it puts in markup. Text from records and errors is set as text.
  bind("_svg", board, "innerHTML");
  if (mode.curve) bind("_curve", mode.curve, "innerHTML");
  bind("notice", notice, "textContent");
  for (const name of ["reason", "verdict", "comment"]) {
    bind(`_${name}`, part(panel, name), "textContent");
  }
  for (const name of ["_book", "_table"]) bind(name, part(panel, "table"), "innerHTML");
  const help = part(panel, "help", { ariaLive: "polite" });
  root.style.setProperty("--gomokit-width", `${board.firstChild.getAttribute("width")}px`);
  const listening = new AbortController();
  const drawCursor = pointer(board, help, kernel, mode.keys, listening.signal);
  model.on("change:_svg", drawCursor);
  model.on("change", update);
  model.on("change:_saved_output", () => keepPicture(model));
  keepPicture(model);
  drawCursor();
  update();
  return () => {
    kernel.live = false;
    listening.abort();
  };
}

export default { render };
