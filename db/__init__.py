"""Schema, migrations, and every query. None of it is public interface."""
