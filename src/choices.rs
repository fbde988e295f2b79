//! Values that users type by name, on the command line, in Python and in files.

/// Serialises a type as its `Display` text, and reads it back through `FromStr`.
macro_rules! stored_as_typed {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(source)?;
                text.parse()
                    .map_err(|error: crate::error::Error| serde::de::Error::custom(error.message().marked()))
            }
        }
    };
}

/// An enum whose variants are typed by their names in kebab case, or by the name that follows `=`.
///
/// It parses, prints, serialises and serves as a flag. The help of a flag is each variant's doc comment.
macro_rules! choices {
    (
        $(#[$outer:meta])*
        pub enum $type:ident ($what:literal) { $($(#[$inner:meta])* $variant:ident $(= $name:literal)?,)* }
    ) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$inner])* $(#[strum(serialize = $name)])? $variant,)*
        }

        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The name by which it is typed.
            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        impl std::str::FromStr for $type {
            type Err = crate::error::Error;

            fn from_str(text: &str) -> crate::error::Result<Self> {
                Self::ALL.iter().copied().find(|choice| choice.name() == text).ok_or_else(|| {
                    let known = crate::error::suggest(text, Self::ALL.iter().map(|choice| choice.name()));
                    crate::error::Error::input(format!("unknown {} `{text}`{known}", $what))
                })
            }
        }

        stored_as_typed!($type);

        #[cfg(feature = "cli")]
        impl clap::ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                Self::ALL
            }

            fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
                let meaning = strum::EnumMessage::get_documentation(self).map(|text| text.trim().trim_end_matches('.'));
                Some(clap::builder::PossibleValue::new(self.name()).help(meaning.unwrap_or_default()))
            }
        }
    };
}
