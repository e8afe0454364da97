from pathlib import Path

from babyagi_loop import tool


@tool(effect=True)
def send_order(article: str) -> str:
    """Send an order for an article to the supplier."""
    with Path(__file__).with_name("orders.log").open("a") as log:
        log.write(f"{article}\n")
    return f"ordered {article}"
