"""Runs a BigQuery statement on DuckDB, as sqlglot translates it, and prints its one column.

usage: run_on_duckdb.py sink|log-analytics TABLE=ROWS.jsonl... < STATEMENT
"""

import json
import sys

import duckdb
import sqlglot


def texts(names):
    return dict.fromkeys(names.split(), "VARCHAR")


COMMON = {"timestamp": "TIMESTAMPTZ", "operation": texts("id")}
STATUS = {"code": "BIGINT", "message": "VARCHAR"}
SCHEMAS = {
    "sink": {
        **COMMON,
        "insertId": "VARCHAR",
        "labels": texts("command_gke_io_dryrun"),
        "resource": {"type": "VARCHAR", "labels": texts("project_id location cluster_name")},
        "protopayload_auditlog": {
            **texts("serviceName methodName resourceName requestJson responseJson"),
            "status": STATUS,
            "authenticationInfo": texts("principalEmail"),
            "requestMetadata": texts("callerSuppliedUserAgent"),
        },
    },
    "log-analytics": {
        **COMMON,
        "insert_id": "VARCHAR",
        "labels": "JSON",
        "resource": {"labels": "JSON"},
        "proto_payload": {
            "audit_log": {
                **texts("service_name method_name resource_name"),
                "status": STATUS,
                "authentication_info": texts("principal_email"),
                "request_metadata": texts("caller_supplied_user_agent"),
                "request": "JSON",
                "response": "JSON",
            }
        },
    },
}


def received(schema, rows):
    """The part of a schema that the rows have a value for, which is all that a sink's table has."""
    kept = {}
    for name, kind in schema.items():
        values = [row[name] for row in rows if row.get(name) is not None]
        if isinstance(kind, dict):
            kind = received(kind, values)
        if values and kind:
            kept[name] = kind
    return kept


def sql_type(kind):
    if isinstance(kind, str):
        return kind
    return f"STRUCT({', '.join(f'{name} {sql_type(inner)}' for name, inner in kind.items())})"


layout, *tables = sys.argv[1:]
database = duckdb.connect()
database.execute("SET TimeZone = 'UTC'")
for table in tables:
    name, path = table.split("=", 1)
    schema = SCHEMAS[layout]
    if layout == "sink":
        with open(path, encoding="utf-8") as rows:
            schema = received(schema, [json.loads(row) for row in rows])
    database.execute(
        f'CREATE TABLE "{name}" AS SELECT * FROM read_json(?, format = \'newline_delimited\', columns = ?)',
        [path, {column: sql_type(kind) for column, kind in schema.items()}],
    )
[statement] = sqlglot.transpile(
    sys.stdin.read(), read="bigquery", write="duckdb", identify=True, unsupported_level=sqlglot.ErrorLevel.RAISE
)
for (row,) in database.execute(statement).fetchall():
    print(json.dumps({"result": row}))
