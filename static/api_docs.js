"use strict";

const reference = document.getElementById("reference");
// Without the null it would send the description's address to an outside validator.
SwaggerUIBundle({ domNode: reference, url: reference.dataset.url, validatorUrl: null });
