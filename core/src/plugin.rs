//! The macros that declare a plugin and its options.

/// Declares a block of options. Each field has a doc comment and a default, which feed `ganzoo list`, the schema and
/// the reference docs. Bounds such as `#[schemars(range(min = 0))]` are checked before any work starts.
#[macro_export]
macro_rules! options {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:ty = $default:expr),* $(,)?
    }) => {
        #[derive(Clone, Debug, $crate::serde::Serialize, $crate::serde::Deserialize, $crate::schemars::JsonSchema)]
        #[serde(crate = "ganzoo_core::serde", default, deny_unknown_fields)]
        #[schemars(crate = "ganzoo_core::schemars")]
        $(#[$meta])*
        $vis struct $name {
            $($(#[$field_meta])* pub $field: $type),*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }
    };
}

/// Declares an option that is one of a few names. A spec writes `NonSaturating` as `non-saturating`.
#[macro_export]
macro_rules! choices {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[derive($crate::serde::Serialize, $crate::serde::Deserialize, $crate::schemars::JsonSchema)]
        #[serde(crate = "ganzoo_core::serde", rename_all = "kebab-case")]
        #[schemars(crate = "ganzoo_core::schemars")]
        $(#[$meta])*
        $vis enum $name {
            $($(#[$variant_meta])* $variant),*
        }
    };
}

/// Declares a plugin's spec, as [`options!`] does, and registers it under a [`Kind`](crate::registry::Kind) and a name.
/// The doc comment becomes its reference page.
///
/// ```ignore
/// plugin! {
///     /// What it does, with its equations.
///     pub struct MarginSpec: Objective("margin") {
///         /// Scores beyond this are not rewarded.
///         margin: f64 = 1.0,
///     }
///     recommends "defaults.yaml"
/// }
/// ```
///
/// The optional `recommends` names a file of default rules, beside the source file.
#[macro_export]
macro_rules! plugin {
    ($(#[$meta:meta])* $vis:vis struct $spec:ident: $kind:ident($name:literal) { $($fields:tt)* }
     $(recommends $rules:literal)?) => {
        $crate::options! { $(#[$meta])* $vis struct $spec { $($fields)* } }

        const _: () = {
            use $crate::typetag;

            #[typetag::serde(name = $name)]
            impl $crate::registry::tagged::$kind for $spec {}

            $crate::inventory::submit! {
                $crate::registry::Entry {
                    kind: $crate::registry::Kind::$kind,
                    name: $name,
                    own_options: $crate::registry::schema_of::<$spec>,
                    recommends: concat!($(include_str!($rules))?),
                }
            }
        };
    };
}
