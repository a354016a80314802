#!/bin/sh
# Usage: temporal.sh schema|namespace. Compose runs both at every start, so each leaves alone what is there.
set -eu

migrate() {
  sql="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u riff --db $1"
  versions="/etc/temporal/schema/postgresql/v12/$2/versioned"
  # An update fails on a database that has no version table yet.
  $sql update-schema -d "$versions" || { $sql setup-schema -v 0.0 && $sql update-schema -d "$versions"; }
}

case "$1" in
  schema)
    migrate temporal temporal
    migrate temporal_visibility visibility
    ;;
  namespace)
    temporal operator namespace describe --namespace default >/dev/null ||
      temporal operator namespace create --namespace default --retention 72h
    ;;
esac
