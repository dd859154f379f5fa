// Wine 8 lacks the socket option for TCP keep-alive, and a connection that asks for it beforehand fails.
require("node:net").Socket.prototype.setKeepAlive = function () {
  return this;
};
