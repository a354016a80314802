-- Temporal's two databases, beside Riff's own.
create database temporal;
create database temporal_visibility;
