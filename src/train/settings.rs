//! A recipe from and to its settings by name, as a command line, a notebook and a file have them.

use serde_json::{Map, Value};

use super::cartpole::TILES;
use super::choice::{Chain, Features, Method, Preset, Update};
use super::recipe::Recipe;
use crate::error::{Error, Result, suggest};
use crate::task::Context;

impl Recipe {
    /// The `preset` that `given` names, with each other setting that is not null in place of its own.
    /// The names are those of the fields. One that would have no effect is refused.
    ///
    /// ```
    /// use ictd::commands::train::Recipe;
    /// let given = serde_json::json!({ "preset": "trajectory", "activation": "softmax", "depth": 2 });
    /// assert_eq!(Recipe::from_settings(given.as_object().unwrap())?.depth, 2);
    /// # Ok::<(), ictd::Error>(())
    /// ```
    pub fn from_settings(given: &Map<String, Value>) -> Result<Self> {
        let is_given = |key: &str| given.get(key).is_some_and(|value| !value.is_null());
        let option = |key: &str| format!("⟦{}⟧", key.replace('_', "-"));
        let wrong = |key: &str, error: serde_json::Error| Error::input(error.to_string()).at(option(key));
        let preset =
            given.get("preset").ok_or_else(|| Error::input("give ⟦preset=model⟧ or ⟦preset=trajectory⟧"))?;
        let preset: Preset =
            serde_json::from_value(preset.clone()).map_err(|error| wrong("preset", error))?;
        let mut recipe = preset.recipe();
        for (key, value) in given.iter().filter(|(key, _)| is_given(key)) {
            let mut settings = recipe.settings();
            if !settings.contains_key(key) {
                let advice = suggest(key, settings.keys().map(String::as_str));
                return Err(Error::input(format!("unknown setting `{key}`{advice}")));
            }
            settings[key] = value.clone();
            recipe = serde_json::from_value(settings.into()).map_err(|error| wrong(key, error))?;
        }
        // As in a family, a dimension by itself asks for general features.
        if is_given("dimension") && !is_given("features") {
            recipe.features = Features::General;
        } else if !is_given("dimension") && recipe.features != Features::General {
            recipe.dimension = None;
        }
        if recipe.chain == Chain::CartPole && !is_given("states") {
            recipe.states = TILES;
        }
        recipe.check()?;

        let (sampled, adam) = (recipe.update == Update::Sampled, recipe.optimizer == Method::Adam);
        let windowed = sampled && matches!(recipe.context, Context::Trajectory(_));
        let places = [
            ("window", windowed, "sampled updates under ⟦context=trajectory:N⟧"),
            ("batch", sampled, "⟦update=sampled⟧"),
            ("horizon", recipe.cuts_returns_off(), "sampled updates under ⟦loss=mc⟧ or ⟦loss=lambda:X⟧"),
            ("beta1", adam, "⟦optimizer=adam⟧"),
            ("beta2", adam, "⟦optimizer=adam⟧"),
            ("epsilon", adam, "⟦optimizer=adam⟧"),
        ];
        match places.iter().find(|(key, applies, _)| is_given(key) && !applies) {
            Some((key, _, place)) => {
                Err(Error::input(format!("{} applies only to {place}; leave it out", option(key))))
            }
            None => Ok(recipe),
        }
    }

    /// The settings by name.
    pub fn settings(&self) -> Map<String, Value> {
        serde_json::to_value(self).ok().and_then(|settings| settings.as_object().cloned()).unwrap_or_default()
    }
}
