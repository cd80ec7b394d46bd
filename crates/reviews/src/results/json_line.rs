//! Results as JSON Lines.

use polyaspect_core::analysis::Analysis;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::review::Review;

/// A review's result as one line of JSON, without the line's end.
pub fn json_line(review: &Review, analysis: &Analysis) -> String {
    #[derive(Serialize)]
    struct Record<'a> {
        id: &'a Value,
        #[serde(flatten)]
        analysis: &'a Analysis,
        #[serde(skip_serializing_if = "<[_]>::is_empty", serialize_with = "as_map")]
        columns: &'a [(String, Value)],
    }
    fn as_map<S: Serializer>(columns: &&[(String, Value)], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(columns.iter().map(|(name, value)| (name, value)))
    }
    serde_json::to_string(&Record { id: &review.id, analysis, columns: &review.columns })
        .expect("plain data has a JSON form")
}
