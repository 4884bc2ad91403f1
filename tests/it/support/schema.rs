//! Checks `-o json` against its published schema.

use serde_json::Value;

use super::Outcome;

impl Outcome {
    /// The one document on stdout. It must fit the schema, have no field that the schema lacks, and carry the exit status.
    #[track_caller]
    pub fn document(&self) -> Value {
        let mut schema = serde_json::from_str(include_str!("../../../docs/output.schema.json")).unwrap();
        forbid_undocumented(&mut schema);
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:output", schema).unwrap();
        let index = compiler.compile("urn:output", &mut schemas).unwrap();
        let document = self.json();
        if let Err(error) = schemas.validate(&document, index) {
            panic!("{error:#}\n{document:#}");
        }
        assert_eq!(document["exitStatus"], serde_json::json!(self.code));
        document
    }
}

fn forbid_undocumented(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(forbid_undocumented),
        Value::Object(map) => {
            map.values_mut().for_each(forbid_undocumented);
            if map.contains_key("properties") {
                map.insert("additionalProperties".into(), false.into());
            }
        }
        _ => {}
    }
}
