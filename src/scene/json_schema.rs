//! The scene format as a JSON Schema, for editors that complete and check TOML.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::schema::SceneFile;

/// Adds the American spellings of keys. The parser accepts them as aliases, which schemars does not know of.
fn add_american_keys(schema: &mut Schema) {
    let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) else { return };
    for (british, american) in [("colour", "color"), ("colours", "colors")] {
        properties.get(british).cloned().map(|same| properties.insert(american.into(), same));
    }
    if let Some(required) = schema.get_mut("required").and_then(Value::as_array_mut) {
        required.retain(|key| key != "colour");
    }
}

pub fn json_schema() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let generator = settings.with_transform(RecursiveTransform(add_american_keys)).into_generator();
    let mut schema = generator.into_root_schema_for::<SceneFile>().to_value();
    schema["title"] = "A Multiplane scene".into();
    schema["properties"]["version"]["const"] = super::parse::VERSION.into();
    schema
}
