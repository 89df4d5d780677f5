"""The syntax and plans of MySQL and MariaDB."""

from loaders.dialect import Dialect, Plans


class MySQLDialect(Dialect):
    name = "mysql"
    plans = Plans(hashes_text=False)

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def matches(self, text: str) -> str:
        return f"{text} REGEXP ?"

    def joined(self, text: str, order: str, separator: str = "|") -> str:
        return f"GROUP_CONCAT({text} ORDER BY {order} SEPARATOR '{separator}')"


DIALECT = MySQLDialect()
