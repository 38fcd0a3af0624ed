"""The one path that live, simulated, replayed and imported frames all take."""
