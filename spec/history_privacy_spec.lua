local history = require "spec.support.history"
local masking = require "djlua.history.masking"

describe("what the history keeps", function()
  local box = history.per_test()

  -- In the bytes of its files, where even what was deleted would be found.
  local function assert_absent(texts)
    local bytes = box:run 'cat "$DJLUA_HOME"/history.*'
    assert.matches("CREATE TABLE runs", bytes, 1, true)
    for _, text in ipairs(texts) do assert.is_nil(bytes:find(text, 1, true), text) end
  end

  it("has no password, from an endpoint, a parameter or an error", function()
    box:write("in.csv", "id\n1\n")
    box:job [[from = "in.csv", to = "out-${api_token}.csv",
      rules = { dj.rule("ask", function() return dj.reject("refused " .. dj.param("api_token")) end) }]]
    box:write("broken.lua", 'error("cannot use " .. require("djlua").param("password"))')
    box:shell [["$DJLUA" job.lua -p api_token=TokenOne -p db=mysql://u:SecondOne@db/shop -p hook=https://chat/ThirdOne
      "$DJLUA" broken.lua -p password=FourthOne
      "$DJLUA" copy "mysql://u:FifthOne@localhost/shop?table=t&socket=$PWD/none" out.csv
      "$DJLUA" copy in.csv 'mysq://u:SixthOne@db/shop'; "$DJLUA" 'mysql://u:SeventhOne@db/shop'
      "$DJLUA" copy 'mysql//u:EighthOne@db/shop?table=t' 'mysql//u:NinthOne@db/shop?table=t']]
    local runs = box:runs()
    assert.equal(6, #runs)
    assert.same({ api_token = "***", db = "mysql://u:***@db/shop", hook = "https://chat/***" }, runs[6].params)
    assert_absent { "TokenOne", "SecondOne", "ThirdOne", "FourthOne", "FifthOne", "SixthOne", "SeventhOne" }
    assert_absent { "EighthOne", "NinthOne" }
  end)

  it("has personal values only masked, in rows, reasons and records that did not parse", function()
    box:write("in.csv", [[
order_no,姓名,c3,email,remark,sold,amount
A100,张三丰,13812345678,zsf@example.com,ring Wudang gate,2024/6/15,oops
A101,李四光,1391234567X,lsg@example.com,,2024/6/15,5
A102,王五常,13712345678,wwc@example.com,,2024/6/15,7
A103,赵六合,13612345678
A104,钱七巧,13512345678,qqq@example.com,,2024/6/15,13512345678元整
]])
    box:job [[from = "in.csv", to = "out.csv", dirty = "dirty.csv", rules = { rules.money("amount"), rules.phone("c3"),
      dj.rule("known", function(row) return dj.reject(("%s <%s> is unknown"):format(row["姓名"], row.email)) end) }]]
    box:run '"$DJLUA" job.lua -p customer=孙八方'
    local rules = box:last_step().rules
    assert.same(
      { "A100 -", "*** true", "*********** true", "***@*******.*** true", "**** ****** **** true",
        "2024/6/15 -", "oops -" },
      history.outline(rules[2].samples[1].row, "value is_masked")
    )
    assert.equal("*** <***@*******.***> is unknown", rules[4].reasons[1].reason)
    assert.equal("****,***,***********", rules[1].samples[1].text)
    assert_absent { "张三", "李四", "王五", "赵六", "钱七", "孙八", "1234567", "example", "Wudang" }
  end)

  it("masks a field that a rule treats as personal, whatever the names, and a person in a diagnosis", function()
    local rows = { "receiver,store,amount" }
    for i = 1, 200 do
      rows[i + 1] = (i % 10 == 0 and "Mallory,Rivendell,oops" or ("Kim%d,Rivendell,1"):format(i % 3))
    end
    box:write("in.csv", table.concat(rows, "\n"))
    box:job [[from = "in.csv", to = "out.csv", rules = { rules.money("amount"),
      rules.rename("store", "place"), rules.mask("place", { name = "hide" }) }]]
    assert.matches("have receiver Mallory", box:run '"$DJLUA" job.lua 2>&1')
    assert.matches("have receiver *******", box:last_step().rules[1].diagnosis, 1, true)
    assert_absent { "Mallory", "Rivendell" }
  end)

  it("masks what an error or a warning quotes of a row, and keeps what the script says", function()
    local function error_of(input, keys)
      box:write("订单.csv", input)
      box:job('from = "订单.csv", to = "out.csv", ' .. keys)
      box:shell '"$DJLUA" job.lua'
      return box:runs()[1].error
    end
    local giving = 'rules = { dj.rule("核对", function(row) return row.who end) }'
    assert.matches('rule "核对": returned "***", but', error_of("who\n张三丰\n", giving), 1, true)
    assert.matches('returned "******* *****", but', error_of("who\nMallory Smith\n", giving), 1, true)
    assert.matches('no field "金额" in 订单.csv (there are ***, ****** **** *, paid)',
      error_of("李四光,Wudang road 5,paid\n", 'rules = { rules.money "金额" }'), 1, true)
    assert.matches('(did you mean "金额元"?)', error_of("金额元\n1\n", 'rules = { rules.money "金额" }'), 1, true)
    assert_absent { "张三", "Mallory", "李四", "Wudang" }
  end)

  it("tells a server's and a script's own words from the values among them", function()
    local mask = require("djlua.history.quotations").mask
    for message, kept in pairs {
      ["Duplicate entry 'Mallory' for key 'who'"] = "Duplicate entry '*******' for key 'who'",
      ["Key (who)=(Zoë) already exists"] = "Key (who)=(***) already exists",
      ["job.lua:3: 没有客户张三丰"] = "job.lua:3: 没有客户***",
      ["Table 'shop.Orders' doesn't exist"] = false,
      ["in/华东.csv: cannot open: No such file or directory"] = false,
    } do
      assert.equal(kept or message, mask(message, 'error("没有客户" .. who) shop.orders'))
    end
  end)

  it("keeps a sum that has as many digits as a phone number", function()
    box:write("in.csv", "amount\n13812345678.50\n")
    box:job 'from = "in.csv", checks = { require("djlua.checks").sum("amount", { equals = "-100" }) }'
    box:shell '"$DJLUA" job.lua'
    local reason = "the sum is 13,812,345,678.50, which is 13,812,345,778.50 more than -100"
    assert.equal(reason, box:last_step().checks[1].reason)
  end)

  it("shows a value only for a reason", function()
    for _, case in ipairs {
      { "amount", "¥1,234.50", true },
      { "order_time", "15/06/2024 10:00", true },
      { "order_no", "20240615000123456", true },
      { "order_no", "XF000000007919", true },
      { "order_no", "TEL008613812345678", false },
      { "store_name", "朝阳店", true },
      { "phone", "N/A", true },
      { "column7", "12.5", true },
      { "column7", "Alice", false },
      { "amount", "Alice Smith", false },
      { "amount", "张三", false },
      { "status", "１３８１２３４５６７８", false },
      { "status", "138 1234 5678", false },
      { "status", "110101199003074514", false },
      { "status", "4111-1111-1111-1111", false },
      { "status", "10.1.2.3", false },
      { "birthday", "1990-03-07", false },
      { "createdBy", "alice", false },
      { "收货地址", "朝阳区", false },
    } do
      assert.equal(case[3], masking.may_show(case[2], masking.nature_of(case[1])), case[1] .. " " .. case[2])
    end
  end)

  it("masks a message's numbers and addresses, but not its times and counts", function()
    assert.equal("key *********** of ***@****.**", masking.text "key 13812345678 of bob@shop.cn")
    assert.equal("2024-06-15 *** **** ****, ***.****.****", masking.text "2024-06-15 138 1234 5678, 138.1234.5678")
    local plain = "1,200,000 rows at 2024-06-15 10:00:00 from mysql://etl@db.example.com:3306/shop"
    assert.equal(plain, masking.text(plain))
  end)
end)

describe("a field's name", function()
  local names_a_person = require("djlua.diagnosis.privacy").names_a_person

  it("is about a person by a whole word, its plural or its id, unless it ends in a class", function()
    for name in ("phone Phones custId memberid buyer_no 收货人 id firstName openid"):gmatch "%S+" do
      assert.is_true(names_a_person(name), name)
    end
    for name in ("hotel zip phones2type customer_type 会员等级 order_id s 金额 telephoned"):gmatch "%S+" do
      assert.is_false(names_a_person(name), name)
    end
  end)
end)
