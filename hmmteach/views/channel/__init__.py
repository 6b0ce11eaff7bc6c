"""The binary channel: a simulator, the forecast, and the lecture's exercise."""

PUBLIC = {
    "binary_channel": "simulator",
    "channel_forecast": "forecast",
    "channel_exercise": "exercise",
}
