//! A model as JSON keys. `docs/parameters.md` describes them.

use std::str::FromStr;

use nalgebra::Scalar;
use serde_json::{Map, Value, json};

use super::matrices::parts;
use crate::error::{Error, Result, suggest};
use crate::files::archive::Archive;
use crate::files::array::{Array, Width};
use crate::files::json::Object;
use crate::files::json_out::exact_number;
use crate::files::stamp::stamp;
use crate::model::{Activation, Block, Content, Head, Layout, Mask, Meaning, Model, Output, Params, Rows};
use crate::number::{Rational, Real};

/// The keys that describe a model.
pub(super) const KEYS: [&str; 6] = ["attention", "lambda", "activation", "blocks", "output", "heads"];

/// The name of the text that holds those keys, beside the arrays of a checkpoint.
pub(super) const ARRAY: &str = "ictd_model";

/// The keys that say how `model` differs from the standard one.
pub(super) fn model_to_json(model: &Model) -> Map<String, Value> {
    let mut keys = Map::new();
    let mut add = |key: &str, value: Value| keys.insert(key.into(), value);
    let first = &model.heads()[0];
    if !model.has_standard_matrices() || (first.mask == Mask::Centred && model.heads().len() == 1) {
        let layout = model.layout();
        let Output { block, negated, meaning } = layout.output();
        add("blocks", layout.blocks().iter().map(block_to_json).collect());
        add("output", json!({ "block": block, "negated": negated, "meaning": meaning }));
        add("heads", model.heads().iter().map(head_to_json).collect());
        return keys;
    }
    if let Some(lambda) = model.lambda() {
        add("attention", "td-lambda".into());
        add("lambda", exact_number(lambda));
    }
    if !model.is_linear() {
        add("activation", first.activation.name().into());
    }
    keys
}

/// The keys by which a parameter file says how the model differs from the standard one.
impl serde::Serialize for Model {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        model_to_json(self).serialize(serializer)
    }
}

/// The stamped result `body`. Unless its matrices are those of the standard model, `model` has these keys.
pub fn stamp_update(model: &Model, mut body: Value) -> Value {
    if !model.is_standard() {
        body["model"] = model_to_json(model).into();
    }
    stamp("update", body)
}

fn block_to_json(Block { name, rows, context, query }: &Block) -> Value {
    let rows = if let Rows::Fixed(rows) = rows { Value::from(*rows) } else { "d".into() };
    json!({ "name": name, "rows": rows, "context": context, "query": query })
}

fn head_to_json(Head { mask, activation }: &Head) -> Value {
    match mask {
        Mask::Plain => json!({ "activation": activation }),
        Mask::Trace(lambda) => {
            json!({ "activation": activation, "mask": "trace", "lambda": exact_number(lambda) })
        }
        Mask::Centred => json!({ "activation": activation, "mask": "centred" }),
    }
}

/// What the [`KEYS`] of a file say.
#[derive(Clone)]
pub(super) struct Stated {
    /// The model that gives the stored matrices their shape.
    pub model: Model,
    /// Whether they are the short form of average-reward parameters: one P and Q of the standard layout for
    /// each layer, from which both heads are made.
    pub is_short: bool,
}

impl From<Model> for Stated {
    fn from(model: Model) -> Self {
        Self { model, is_short: false }
    }
}

impl Stated {
    /// The parameters that the `stored` ones stand for, with their `ties`.
    pub fn params<T: Real>(&self, stored: Params<T>, ties: Option<Ties>) -> Result<Params<T>> {
        if !self.is_short {
            return tie(stored, ties);
        }
        let params = Params::average_reward(stored.layers, stored.looped)?;
        let model = params.model().with_activation(self.model.heads()[0].activation);
        tie(params.with_model(model)?, ties)
    }
}

pub(super) fn from_keys(object: &Object<'_>) -> Result<Stated> {
    let is_given = |keys: &[&str]| keys.iter().any(|key| object.get(key).is_some());
    let activation = choice(object, "activation")?;
    if !is_given(&KEYS[3..]) {
        let Stated { model, is_short } = attention(object)?;
        return Ok(Stated { model: model.with_activation(activation.unwrap_or_default()), is_short });
    }
    if is_given(&KEYS[..2]) {
        return Err(Error::input(
            "`attention` and `lambda` name a whole model, so they do not go with `blocks`, `output` or `heads`; give each head its own `mask`",
        ));
    }
    let output = object.get("output").map(|raw| output(raw.get()).map_err(|error| error.at("output")));
    let layout = match (list(object, "blocks", &block)?, output.transpose()?) {
        (None, None) => Layout::standard(),
        (Some(blocks), Some(output)) => Layout::new(blocks, output)?,
        _ => return Err(Error::input("`blocks` and `output` go together; give both or neither")),
    };
    let activation = activation.unwrap_or_default();
    let heads = list(object, "heads", &|own| head(own, activation))?;
    Model::new(layout, heads.unwrap_or_else(|| vec![Head::new(Mask::Plain, activation)]))
        .map(Stated::from)
        .map_err(|error| error.at("heads"))
}

/// The model that the texts among a checkpoint's arrays describe, if any do.
pub(super) fn from_archive(archive: &Archive<'_>) -> Result<Option<Stated>> {
    let mut keys = Map::new();
    if let Some(name) = archive.text("activation")? {
        keys.insert("activation".into(), activation_in_python(&name)?.name().into());
    }
    if let Some(name) = archive.text("attention")? {
        keys.insert("attention".into(), name.into());
    }
    if let Some(lambda) = archive.array::<Rational>("lambda", Width::Any)? {
        keys.insert(
            "lambda".into(),
            exact_number(&lambda.into_scalar().map_err(|error| error.at("lambda"))?),
        );
    }
    match (archive.text(ARRAY)?, keys.keys().next()) {
        (None, None) => Ok(None),
        (None, Some(_)) => from_text(&Value::from(keys).to_string()).map(Some),
        (Some(text), None) => from_text(&text).map(Some).map_err(|error| error.at(ARRAY)),
        (Some(_), Some(key)) => {
            Err(Error::input(format!("`{key}` stands beside `{ARRAY}`; move it into that text")))
        }
    }
}

/// The model of a text that holds only those keys.
fn from_text(text: &str) -> Result<Stated> {
    let object = Object::parse(text, r#"an object such as {"activation": "relu"}"#)?;
    object.check_keys(&KEYS).and_then(|()| from_keys(&object))
}

/// The key that says which layers share a matrix.
pub(super) const TIED: &str = "tied";

/// For P and for Q, the first layer that has the same matrix as each layer.
pub(super) type Ties = [Vec<usize>; 2];

pub(super) fn ties_from_text(text: &str) -> Result<Ties> {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "UPPERCASE")]
    struct Lists {
        p: Vec<usize>,
        q: Vec<usize>,
    }
    let wanted =
        r#"tied: give the first layer with the same matrix as each, as in {"P": [0, 1, 0], "Q": [0, 1, 0]}"#;
    serde_json::from_str(text).map(|Lists { p, q }| [p, q]).map_err(|_| Error::input(wanted))
}

/// The value of the key `tied`, if some of the matrices are.
pub(super) fn ties_to_json<T: Scalar>(params: &Params<T>) -> Option<Value> {
    params.ties().map(|[p, q]| json!({ "P": p, "Q": q }))
}

/// The parameters with the `ties`, which must join equal matrices only.
fn tie<T: Scalar>(params: Params<T>, ties: Option<Ties>) -> Result<Params<T>> {
    let Some(ties) = ties else { return Ok(params) };
    let layers = params.layers();
    for ((name, part), firsts) in parts::<T>().into_iter().zip(&ties) {
        let fits = |(place, &first): (usize, &usize)| {
            first <= place && firsts[first] == first && part(&layers[first]) == part(&layers[place])
        };
        if firsts.len() != layers.len() || !firsts.iter().enumerate().all(fits) {
            return Err(Error::input(format!(
                "{TIED}: for each of the {} matrices {name}, give the first that it is tied to, which must equal it",
                layers.len()
            )));
        }
    }
    Ok(params.with_ties(ties))
}

/// An activation as Python code names it, such as `identity` or `leaky_relu`.
pub(super) fn activation_in_python(name: &str) -> Result<Activation> {
    match &*name.to_lowercase().replace('_', "-") {
        "identity" | "none" => Ok(Activation::Linear),
        name => name.parse(),
    }
}

fn attention(object: &Object<'_>) -> Result<Stated> {
    const KINDS: [&str; 3] = ["plain", "td-lambda", "average-reward"];
    match (object.typed::<String>("attention", "a string")?.as_deref().unwrap_or("plain"), lambda(object)?) {
        ("plain", None) => Ok(Model::standard().into()),
        ("td-lambda", Some(lambda)) => Model::td_lambda(lambda).map(Stated::from),
        ("average-reward", None) => Ok(Stated { model: Model::standard(), is_short: true }),
        (kind, _) if KINDS.contains(&kind) => {
            Err(Error::input(r#"`lambda` and "attention": "td-lambda" go together; give both or neither"#))
        }
        (kind, _) if kind.parse::<Activation>().is_ok() => Err(Error::input(format!(
            r#"attention: `{kind}` is an activation; write "activation": "{kind}""#
        ))),
        (kind, _) => Err(Error::input(format!("unknown attention `{kind}`{}", suggest(kind, KINDS)))),
    }
}

fn lambda(object: &Object<'_>) -> Result<Option<Rational>> {
    let lambda = object.array("lambda", Width::Any)?.map(Array::into_scalar);
    lambda.transpose().map_err(|error| error.at("lambda"))
}

fn choice<V: FromStr<Err = Error>>(object: &Object<'_>, key: &str) -> Result<Option<V>> {
    let name = object.typed::<String>(key, "its name, in quotes")?;
    name.map(|name| name.parse().map_err(|error: Error| error.at(key))).transpose()
}

fn required<V>(value: Option<V>, key: &str, wanted: &str) -> Result<V> {
    value.ok_or_else(|| Error::input(format!("`{key}` is missing; give {wanted}")))
}

fn list<V>(
    object: &Object<'_>,
    key: &str,
    read: &dyn Fn(&Object<'_>) -> Result<V>,
) -> Result<Option<Vec<V>>> {
    let items = object.typed::<Vec<Object<'_>>>(key, "a list of objects")?;
    let item = |(index, item)| read(item).map_err(|error| error.at(format!("{key}[{index}]")));
    items.as_ref().map(|items| items.iter().enumerate().map(item).collect()).transpose()
}

fn block(object: &Object<'_>) -> Result<Block> {
    const ROWS: &str = r#""d" for one row a feature, or a whole number"#;
    object.check_keys(&["name", "rows", "context", "query"])?;
    let name: String = required(object.typed("name", "a string")?, "name", "the block one")?;
    let rows = match required(object.get("rows"), "rows", ROWS)?.get() {
        r#""d""# => Rows::Features,
        text => Rows::Fixed(text.parse().map_err(|_| Error::input(format!("rows: give {ROWS}")))?),
    };
    let content = |key: &str| choice(object, key).map(|content| content.unwrap_or(Content::Zero));
    Ok(Block::new(&name, rows, content("context")?, content("query")?))
}

fn output(text: &str) -> Result<Output> {
    let object = Object::parse(text, r#"an object such as {"block": "value", "negated": false}"#)?;
    object.check_keys(&["block", "negated", "meaning"])?;
    let block: String =
        required(object.typed("block", "a string")?, "block", "the name of the output's block")?;
    let negated = object.typed("negated", "true or false")?.unwrap_or(false);
    Ok(Output::new(&block, negated, choice(&object, "meaning")?.unwrap_or(Meaning::Value)))
}

fn head(object: &Object<'_>, activation: Activation) -> Result<Head> {
    const MASKS: [&str; 3] = ["plain", "trace", "centred"];
    object.check_keys(&["activation", "mask", "lambda"])?;
    let mask =
        match (object.typed::<String>("mask", "a string")?.as_deref().unwrap_or("plain"), lambda(object)?) {
            ("plain", None) => Mask::Plain,
            ("trace", Some(lambda)) => Mask::Trace(lambda),
            ("centred", None) => Mask::Centred,
            (mask, _) if MASKS.contains(&mask) => {
                return Err(Error::input(
                    r#"`lambda` and "mask": "trace" go together; give both or neither"#,
                ));
            }
            (mask, _) => return Err(Error::input(format!("unknown mask `{mask}`{}", suggest(mask, MASKS)))),
        };
    Ok(Head::new(mask, choice(object, "activation")?.unwrap_or(activation)))
}
