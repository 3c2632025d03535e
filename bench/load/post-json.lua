-- What a browser's fetch() sends: 16 headers and a body of about 1 KiB.
local items = {}
for i = 1, 16 do
  items[i] = string.format('{"sku":"item-%04d","quantity":%d,"price":%d.99,"gift":false}', i, i, 3 * i)
end
wrk.method = "POST"
wrk.body = '{"customer":"Zoë Example","items":[' .. table.concat(items, ",") .. "]}"
wrk.headers = {
  ["Host"] = "shop.example",
  ["Connection"] = "keep-alive",
  ["sec-ch-ua-platform"] = '"Linux"',
  ["User-Agent"] = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
  ["sec-ch-ua"] = '"Chromium";v="140", "Not=A?Brand";v="24"',
  ["Content-Type"] = "application/json",
  ["sec-ch-ua-mobile"] = "?0",
  ["Accept"] = "*/*",
  ["Origin"] = "https://shop.example",
  ["Sec-Fetch-Site"] = "same-origin",
  ["Sec-Fetch-Mode"] = "cors",
  ["Sec-Fetch-Dest"] = "empty",
  ["Referer"] = "https://shop.example/basket?step=2",
  ["Accept-Encoding"] = "gzip, deflate, br, zstd",
  ["Accept-Language"] = "en-GB,en;q=0.9",
  ["Cookie"] = "session=" .. string.rep("0123456789abcdef", 8) .. "; theme=dark; consent=1",
}
