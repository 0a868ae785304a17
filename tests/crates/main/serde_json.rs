// JSON both ways, as a `Value` and as derived types, and the message for text that is cut short.
// words: 4
use main_crates::serde::{Deserialize, Serialize};
use main_crates::serde_json::{self, Value, json};
use main_crates::{Input, digest};

main_crates::kernel!(run);

#[derive(Serialize, Deserialize)]
#[serde(crate = "main_crates::serde")]
struct Order {
    id: u64,
    name: String,
    prices: Vec<f64>,
    state: State,
    note: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(crate = "main_crates::serde", rename_all = "lowercase")]
enum State {
    Open,
    Sent { days: i16 },
}

fn run(input: &mut Input) -> [u64; 4] {
    let state = if input.below(2) == 0 { json!("open") } else { json!({"sent": {"days": input.below(40_000)}}) };
    let prices: Vec<_> = (0..input.below(4)).map(|_| input.between(-1e3, 1e3)).collect();
    let built = json!({"id": input.word(), "name": input.text("ab\"\n\\\x01", 9), "prices": prices, "state": state, "more": [null, {}]});
    let text = serde_json::to_string_pretty(&built).unwrap();
    let parsed: Value = serde_json::from_str(&text).unwrap();
    let reread = |text| match serde_json::from_str::<Order>(text) {
        Ok(order) => serde_json::to_string(&order).unwrap(),
        Err(error) => error.to_string(),
    };
    [
        digest(&text),
        digest((parsed == built, parsed.pointer("/prices/0").and_then(Value::as_f64).map(f64::to_bits))),
        digest(reread(&text)),
        digest(reread(&text[..input.below(text.len())])),
    ]
}
