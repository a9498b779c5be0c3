const root = document.documentElement;

// Inside Airflow's frame, follow Airflow's theme rather than the system's.
if (frameElement) {
  const airflow = parent.document.documentElement;
  const follow = () => (root.style.colorScheme = airflow.style.colorScheme);
  new MutationObserver(follow).observe(airflow, { attributeFilter: ["style"] });
  follow();
  root.classList.add("framed");

  // Airflow's own address keeps the page, so that a reload or a bookmark leads back to it.
  const ours = location.pathname.replace(/(\/memory-lifecycle\/).*/, "$1");
  const kept = parent.location.hash.slice(1);
  const isFirst = !frameElement.dataset.isSeen;
  frameElement.dataset.isSeen = "yes";
  if (isFirst && kept && new URL(kept, location).href.startsWith(location.origin + ours)) location.replace(kept);
  else parent.history.replaceState(parent.history.state, "", `${parent.location.href.split("#")[0]}#${location.pathname}${location.search}`);
}

// The frame may not open tabs, download or leave by itself, so Airflow's own page follows such a link.
addEventListener("click", (event) => {
  const clicked = event.target.closest("a[target], [data-print], [data-choose]");
  if (!clicked) return;
  if (clicked.dataset.choose) {
    for (const radio of clicked.form.querySelectorAll("input[type=radio]")) {
      radio.checked = radio.value === clicked.dataset.choose;
    }
  } else if (frameElement) {
    event.preventDefault();
    const { href = location.href, target = "_blank" } = clicked;
    Object.assign(parent.document.createElement("a"), { href, target }).click();
  } else if ("print" in clicked.dataset) {
    print();
  }
});

// A list in a file goes into its field, where the person sees what will be sent.
addEventListener("change", async ({ target }) => {
  if (target.dataset.into && target.files[0]) document.getElementById(target.dataset.into).value = await target.files[0].text();
});

// A page holds no text, only references to it. They are asked for a few at a time, since the store is paced.
async function reveal() {
  const { reveal: address } = document.querySelector("main").dataset;
  const cells = Map.groupBy(document.querySelectorAll("[data-private]"), (cell) => cell.dataset.private);
  const slow = (name) => /^(record|question) /.test(name);
  const names = address ? [...cells.keys()].sort((a, b) => slow(a) - slow(b)) : [];
  while (names.length) {
    const some = names.splice(0, slow(names[0]) ? 13 : Math.min(100, names.filter((name) => !slow(name)).length));
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(some) };
    const shown = await fetch(address, request).then((reply) => reply.json()).catch(() => ({}));
    for (const name of some) {
      const { text, is_missing } = shown[name] ?? { text: "could not be read; reload the page", is_missing: true };
      for (const cell of cells.get(name)) {
        if (cell.tagName === "TEXTAREA" && is_missing) cell.placeholder = text;
        else if (is_missing && "stands" in cell.dataset) cell.title = text;
        else cell.textContent = text;
        cell.className = is_missing ? "private missing" : "private shown";
      }
    }
  }
}

// While a run goes on, the page is fetched again, and replaced only when it has changed.
async function follow() {
  const content = (main) => main.outerHTML.replaceAll(/name="once" value="\w+"/g, "");
  let shown = content(document.querySelector("main"));
  reveal();
  for (let turn = 0; "follow" in document.querySelector("main").dataset; turn++) {
    await new Promise((done) => setTimeout(done, turn < 60 ? 1500 : 5000));
    const html = await fetch(location.href).then((reply) => reply.status < 500 && reply.text()).catch(() => "");
    const main = html && new DOMParser().parseFromString(html, "text/html").querySelector("main");
    if (main && content(main) !== shown) {
      shown = content(main);
      for (const given of document.querySelectorAll("textarea, [type=radio]:checked")) {
        const alike = [...main.querySelectorAll(given.tagName)].filter(({ name }) => name === given.name);
        alike.find((own) => own.type !== "radio" || own.value === given.value)?.replaceWith(given);
      }
      document.querySelector("main").replaceWith(main);
      reveal();
    }
  }
}
addEventListener("DOMContentLoaded", follow);
