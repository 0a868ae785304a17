//! `explain` as dot and as HTML.

use std::process::Command;

use kernlift_test_tools::{clang, cuda_home, debian_install, run};

use crate::{Folder, Outcome};

const FILE: &str = "<b>'&amp;\".cpp";
const SOURCE: &str = r#"
    #include <algorithm>
    #include <cassert>
    struct Key { int value; };
    static int weight(Key key) { return key.value * key.value; }
    bool operator<(Key left, Key right) { return weight(left) < weight(right); }
    Key operator&(Key left, Key right) { return {left.value & right.value}; }
    int operator""_k(unsigned long long thousands) { return 1000 * thousands; }
    void least(int i, Key *keys) {
        assert(i < 2_k && "</pre><script>document.title = 'taken'</script>");
        keys[i] = std::min(keys[i], keys[i] & Key{weight(keys[0])});
    }
"#;

fn explained(folder: &Folder, format: &str) -> String {
    clang();
    folder.write(FILE, SOURCE);
    let mut explain = folder.command(&format!("explain {FILE} --map least --target sm_90,gfx1100 --format {format}"));
    Outcome::of(explain.env("CUDA_HOME", cuda_home())).succeeds()
}

#[test]
fn the_graph_follows_calls_through_a_library_and_names_stay_text() {
    let folder = Folder::new();
    let dot = explained(&folder, "dot");
    let node = |label: &str| {
        let line = dot.lines().find(|line| line.contains(&format!("[label=\"{label}")));
        line.unwrap_or_else(|| panic!("no {label} in {dot}")).split_whitespace().next().unwrap().to_owned()
    };
    let calls = [("least", "std::min"), ("std::min", "operator<"), ("operator<", "weight"), ("least", "weight")];
    for (from, to) in calls.into_iter().chain([("least", "operator&amp;")]) {
        assert!(dot.contains(&format!(" {} -> {};", node(from), node(to))), "{from} to {to} in {dot}");
    }
    assert!(dot.contains(r#"<b>'&amp;amp;\".cpp:9""#), "{dot}");

    let page = explained(&folder, "html");
    assert!(page.contains("operator&lt;") && !page.contains("<script") && !page.contains("<b>"), "{page}");
    for target in ["sm_90", "gfx1100"] {
        let (_, cells) = page.split_once(&format!("<td>least<td>{target}<td>")).unwrap();
        assert!(cells.split('<').next().unwrap().parse::<u32>().unwrap() > 1, "{cells}");
    }
}

#[test]
#[ignore = "installs Chromium and Graphviz"]
fn chromium_and_graphviz_show_the_names_as_they_are() {
    debian_install(&["chromium", "graphviz"]);
    let folder = Folder::new();
    folder.write("calls.dot", explained(&folder, "dot"));
    let drawn = run(Command::new("dot").arg("-Tjson").arg(folder.path("calls.dot")));
    assert!(drawn.contains(r#""text": "operator&""#) && drawn.contains(r#""text": "operator<""#), "{drawn}");

    let report = "<script>
        const all = name => [...document.querySelectorAll(name)];
        const fits = all('g').every(g => g.querySelector('text').getBBox().width < g.querySelector('rect').getBBox().width);
        const seen = [document.title, fits, all('script, b').length, all('text').map(it => it.textContent), document.body.innerText];
        document.documentElement.textContent = btoa(encodeURIComponent(JSON.stringify(seen)));
    </script>";
    folder.write("page.html", explained(&folder, "html") + report);
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]);
    let dom = run(chromium
        .arg(format!("--user-data-dir={}", folder.path("profile").display()))
        .arg(folder.path("page.html")));
    let encoded = dom.rsplit_once("</html>").unwrap().0.rsplit('>').next().unwrap();
    let decode = format!("import base64, urllib.parse; print(urllib.parse.unquote(base64.b64decode({encoded:?})))");
    let (title, fits, tags, names, text): (String, bool, u32, Vec<String>, String) =
        serde_json::from_str(&folder.numpy(&decode)).unwrap();
    assert_eq!((&*title, fits, tags), ("least", true, 1));
    assert!(
        ["operator<", "operator&", "\"\""].iter().all(|it| names.iter().any(|name| name.contains(it))),
        "{names:?}"
    );
    assert!(text.contains(FILE) && text.contains("</pre><script>"), "{text}");
}
