//! SQL, for a module that requires `db`. Parameters are $1, $2 and so on.
//!
//! For batches, blobs and transactions, call the services in tenon/contracts/db.hpp through [`Link::call`].

use crate::{Code, Data, Error, Json, Link, Result};

#[derive(Data)]
struct Rows {
    rows: Vec<Vec<Json>>,
    changes: u64,
    #[tenon(default)]
    columns: Vec<String>,
}

fn run(link: &Link, sql: &str, params: &[Json]) -> Result<Rows> {
    let statement = Json::object([("sql", sql.into()), ("params", params.to_vec().into()), ("named", true.into())]);
    let batch = Json::object([("statements", vec![statement].into())]);
    Ok(link.service::<Vec<Rows>>("db.execute", &batch)?.remove(0))
}

/// Gives the number of rows that it wrote.
pub fn execute(link: &Link, sql: &str, params: &[Json]) -> Result<u64> {
    run(link, sql, params).map(|it| it.changes)
}

/// Each field of a `T` takes the column of its name.
pub fn query<T: Data>(link: &Link, sql: &str, params: &[Json]) -> Result<Vec<T>> {
    let Rows { rows, columns, .. } = run(link, sql, params)?;
    let read = |row: Vec<Json>| T::from_json(&Json::Object(columns.iter().cloned().zip(row).collect()));
    rows.into_iter().map(read).collect::<Result<_>>().map_err(|fault| {
        Error::new(Code::Internal, format!("a row does not fit its struct: {fault}"))
            .hint("Select a column for each field, and make those an Option that may be null.")
    })
}
